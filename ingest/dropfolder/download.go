package dropfolder

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/decant-etl/decant/internal/base/message"
)

// ErrChanged means that a file is no longer as it was listed.
var ErrChanged = message.Error("drop.file_changed")

// CopyName names the download of one version of a file, so that no other version is ever resumed into it.
func CopyName(file File) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(file.Path+"\x00"+file.Stamp)))
}

// Download completes the copy of a file in dir, and returns its path.
// What a broken download leaves there is resumed, at once for as long as each try gains something, or else by a later call.
func (d *Drop) Download(ctx context.Context, file File, dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	name := filepath.Join(dir, CopyName(file))
	to, err := os.OpenFile(name, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	have, err := to.Seek(0, io.SeekEnd)
	for gained := err == nil; gained && have < file.Size; {
		before := have
		err = d.with(ctx, func(f folder) error {
			from, err := f.open(ctx, file, have)
			if err != nil {
				return err
			}
			// The wrapper makes the copy use this buffer, which SFTP fills with many requests at once.
			n, err := io.CopyBuffer(struct{ io.Writer }{to}, io.LimitReader(from, file.Size-have), make([]byte, min(file.Size, 2<<20)))
			have += n
			if from.Close() != nil {
				d.Close()
			}
			if have < file.Size {
				return errors.Join(err, message.Error("drop.download_cut", "bytes", have, "size", file.Size))
			}
			return nil
		})
		gained = have > before
	}
	err = errors.Join(err, to.Sync(), to.Close())
	// A file that grows is taken as far as it was listed.
	now, unseen := d.stat(ctx, file.Path)
	grown := d.source.Grows && now.Size > file.Size && err == nil
	if d.absent(unseen) || unseen == nil && now.Stamp != file.Stamp && !grown {
		return "", errors.Join(ErrChanged, os.Remove(name))
	}
	switch {
	case unseen != nil:
		return "", fmt.Errorf("download %s: %w", d.Name(file.Path), unseen)
	case err != nil:
		return "", UnreadableError{err}
	}
	return name, nil
}

// UnreadableError means that a server which still answers did not give one file.
type UnreadableError struct{ Cause error }

func (e UnreadableError) Error() string { return "download: " + e.Cause.Error() }
