// Package durable makes files outlast a power cut.
package durable

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Replace fills a new file, and puts it in path's place only when it is whole and on disk. Otherwise it removes it.
func Replace(path string, partial *os.File, write func(io.Writer) error) error {
	err := errors.Join(write(partial), partial.Sync(), partial.Close())
	if err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		_ = os.Remove(partial.Name())
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// SyncFolder puts the names in a folder on disk.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
