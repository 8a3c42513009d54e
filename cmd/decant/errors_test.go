package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/base/message"
)

func TestJSONErrorsHaveCodes(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "decant.yaml"), []byte("name: 1st\ntimezone: Nowhere\n"), 0o600))
	for command, want := range map[string][]message.Code{
		"validate":          {"name.invalid", "project.timezone_unknown"},
		"validate --colour": {"command.usage"},
		"kpi":               {"command.subcommand_missing"},
	} {
		var stdout, stderr bytes.Buffer
		a := &cli{stdout: &stdout, stderr: &stderr}
		status := a.execute(t.Context(), append([]string{"-C", dir, "--json"}, strings.Fields(command)...))
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		var report struct{ Errors []jsonError }
		must(t, json.Unmarshal([]byte(lines[len(lines)-1]), &report))
		var codes []message.Code
		for i, e := range report.Errors {
			codes = append(codes, e.Code)
			if lines[i] != "decant: "+e.Message {
				t.Errorf("%s: people read %q, and programs %q", command, lines[i], e.Message)
			}
		}
		if status != exitUsage || stdout.String() != "[]\n" || !slices.Equal(codes, want) {
			t.Errorf("%s: status %d, output %q and codes %q, want %q", command, status, &stdout, codes, want)
		}
	}
}
