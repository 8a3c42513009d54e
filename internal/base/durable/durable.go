// Package durable makes files outlast a power cut.
package durable

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Replace puts all that write gives in path's place, once it is whole and on disk, or else leaves path as it was.
// Unless options say otherwise, only the owner may read the file. A kill may leave a file beside it whose name begins with a dot.
func Replace(path string, write func(io.Writer) error, options ...renameio.Option) error {
	// Without a folder, renameio would stage the content in the system's shared one.
	pending, err := renameio.NewPendingFile(path, append(options, renameio.WithTempDir(filepath.Dir(path)))...)
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if err := write(pending); err != nil {
		return err
	}
	if err := pending.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// WriteText is Replace for a file that people edit. It keeps its permissions, or gets those of any new file.
func WriteText(path, text string) error {
	return Replace(path, func(to io.Writer) error {
		_, err := io.WriteString(to, text)
		return err
	}, renameio.WithPermissions(0o644), renameio.WithExistingPermissions())
}

// SyncFolder puts the names in a folder on disk.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
