package export

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/decant-etl/decant/internal/base/durable"
)

// WriteFile replaces a file with all that write gives, or leaves it as it was. Only its owner may read it.
func WriteFile(path string, write func(io.Writer) error) error {
	return writeError(path, durable.Replace(path, write))
}

// writeError leaves out the name of the temporary file, which would puzzle the user.
func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := err.(*fs.PathError); ok && filepath.Dir(cause.Path) == filepath.Dir(path) { //nolint:errorlint // a wrapped one is not of this file
		err = cause.Err
	}
	return fmt.Errorf("write %s: %w", path, err)
}

// Save writes the table to a file, in the format of its name.
func (t *Table) Save(path string) error {
	return WriteFile(path, func(out io.Writer) error { return Write(FormatOf(path), out, t.Write) })
}

// WithFile gives work a path in a private folder, which is gone afterwards.
func WithFile(name string, work func(path string) error) error {
	folder, err := os.MkdirTemp("", "decant-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	return work(filepath.Join(folder, filepath.Base(name)))
}
