package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSecretFilesFillOnlyWhatTheEnvironmentLacks(t *testing.T) {
	file := filepath.Join(t.TempDir(), "secret")
	must(t, os.WriteFile(file, []byte("\ufeffp@ss/word\r\n"), 0o600))
	for _, c := range []struct{ variable, fileVariable, given, want string }{
		{"DECANT_POSTGRES_URL", "DECANT_POSTGRES_PASSWORD_FILE", "postgres://me@db/x?sslmode=disable", "postgres://me:p%40ss%2Fword@db/x?sslmode=disable"},
		{"DECANT_ARCHIVE_URL", "DECANT_ARCHIVE_PASSWORD_FILE", "s3://me:own@s3/x", "s3://me:own@s3/x"},
		{"DECANT_ARCHIVE_URL", "DECANT_ARCHIVE_PASSWORD_FILE", "/mnt/my archive", "/mnt/my archive"},
		{"DECANT_BACKUP_PASSPHRASE", "DECANT_BACKUP_PASSPHRASE_FILE", "own", "own"},
		{"DECANT_BACKUP_PASSPHRASE", "DECANT_BACKUP_PASSPHRASE_FILE", "", "p@ss/word"},
	} {
		t.Setenv(c.variable, c.given)
		t.Setenv(c.fileVariable, file)
		must(t, readSecretFiles())
		if got := os.Getenv(c.variable); got != c.want {
			t.Errorf("%s = %q, want %q", c.variable, got, c.want)
		}
	}
	must(t, os.Remove(file))
	t.Setenv("DECANT_POSTGRES_URL", "postgres://me@db/x")
	if err := readSecretFiles(); err == nil || !strings.Contains(err.Error(), "DECANT_POSTGRES_PASSWORD_FILE") {
		t.Errorf("a missing file gives %v", err)
	}
}
