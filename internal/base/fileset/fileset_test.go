package fileset

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

var changes = []Change{{"a", []byte("1"), []byte("2")}, {"b", []byte("1"), nil}, {"new/c", nil, []byte{}}}

func folder(t *testing.T) string {
	dir := t.TempDir()
	for _, c := range changes[:2] {
		write(t, dir, c.Path, c.Old)
	}
	return dir
}

func write(t *testing.T, dir, path string, content []byte) {
	if err := os.WriteFile(filepath.Join(dir, path), content, 0o644); err != nil {
		t.Fatal(err)
	}
}

func has(t *testing.T, dir, path string, want []byte) {
	t.Helper()
	if got, err := Content(dir, path); err != nil || !Equal(got, want) {
		t.Errorf("%s has %q, want %q: %v", path, got, want, err)
	}
}

func TestAReaderCompletesWhatAKillHasLeft(t *testing.T) {
	for done := range len(changes) + 1 {
		dir := folder(t)
		text, _ := json.Marshal(changes)
		write(t, dir, journal, text)
		for _, c := range changes[:done] {
			if err := swap(dir, c.Path, c.Old, c.New); err != nil {
				t.Fatal(err)
			}
		}
		release, err := Hold(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range append(changes, Change{Path: journal}) {
			has(t, dir, c.Path, c.New)
		}
		release()
	}
}

func TestAFailureChangesNothing(t *testing.T) {
	for name, spoil := range map[string]func(dir string) error{
		"a file cannot be written": func(dir string) error { return os.Symlink("nowhere", filepath.Join(dir, "new")) },
		"a file was edited":        func(dir string) error { return os.Remove(filepath.Join(dir, "b")) },
	} {
		dir := folder(t)
		if err := spoil(dir); err != nil {
			t.Fatal(err)
		} else if Commit(dir, changes) == nil {
			t.Errorf("%s, and that is no error", name)
		}
		has(t, dir, "a", changes[0].Old)
		has(t, dir, journal, nil)
	}
}
