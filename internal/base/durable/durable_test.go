package durable

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func holds(t *testing.T, path, want string, mode os.FileMode) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(text) != want || info.Mode() != mode || len(entries) != 1 {
		t.Errorf("got %q with mode %v among %d files, want %q with %v alone", text, info.Mode(), len(entries), want, mode)
	}
}

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "orders.csv")
	writes := func(text string, outcome error) func(io.Writer) error {
		return func(to io.Writer) error {
			_, err := io.WriteString(to, text)
			return errors.Join(err, outcome)
		}
	}
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o644), os.Chmod(path, 0o664), WriteText(path, "edited")); err != nil {
		t.Fatal(err)
	}
	holds(t, path, "edited", 0o664)

	if err := Replace(path, writes("half", io.ErrUnexpectedEOF)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a failed write gave %v", err)
	}
	holds(t, path, "edited", 0o664)

	if err := Replace(path, writes("private", nil)); err != nil {
		t.Fatal(err)
	}
	holds(t, path, "private", 0o600)
}
