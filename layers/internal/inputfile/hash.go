// Package inputfile hashes the files that are loaded, and keeps encrypted copies of them.
package inputfile

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// FirstBytes reads the start of a file, and closes that with it.
func FirstBytes(file *os.File, length int64) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, 0, length), file}
}

// Intact tells whether a file that has been read still has the content of its entry. A download has no stamp, and cannot change.
func Intact(ctx context.Context, input ingest.Input, entry *control.File) bool {
	if input.Path == "" || entry.Lineage != nil || entry.Stamp == "" || dropfolder.Local(input.Path).Stamp == entry.Stamp {
		return true
	}
	if input.Part == nil {
		return false
	}
	file, err := os.Open(input.Path)
	return err == nil && copyExactly(ctx, io.Discard, FirstBytes(file, entry.Size), entry) == nil
}

// copyExactly fails unless what it copied is the content that the register has for the file.
func copyExactly(ctx context.Context, to io.Writer, from io.ReadCloser, file *control.File) error {
	sum, _, err := CopyHashing(ctx, to, from)
	if err == nil && sum != file.SHA256 {
		return message.Error("load.content_differs")
	}
	return err
}

// CopyHashing gives the SHA-256 of what it copied, and closes from.
func CopyHashing(ctx context.Context, to io.Writer, from io.ReadCloser) (sum string, size int64, err error) {
	defer context.AfterFunc(ctx, func() { _ = from.Close() })()
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(to, hash), from)
	return hex.EncodeToString(hash.Sum(nil)), size, errors.Join(err, from.Close())
}
