package export

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/decant-etl/decant/internal/base/durable"
)

// WriteFile replaces a file with all that write gives, or leaves it as it was. Only its owner may read it.
func WriteFile(path string, write func(io.Writer) error) error {
	partial, err := os.CreateTemp(filepath.Dir(path), ".decant-*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	if err := durable.Replace(path, partial, write); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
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
