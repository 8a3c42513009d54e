package spool

import (
	"io"
	"os"
	"testing"
)

func TestASpoolReadsAcrossMemoryAndFileAndLeavesNoName(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	s := New(4)
	defer s.Close()
	if _, err := io.WriteString(s, "0123456789"); err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(io.NewSectionReader(s, 2, s.Size())); err != nil || string(got) != "23456789" {
		t.Errorf("read %q, %v", got, err)
	}
	if names, err := os.ReadDir(dir); err != nil || len(names) > 0 {
		t.Errorf("the folder has %v, %v", names, err)
	}
}
