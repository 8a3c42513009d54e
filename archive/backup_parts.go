package archive

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/decant-etl/decant/internal/store/objectstore"
)

// partWriter stores a stream as a backup's parts, and reads each back.
type partWriter struct {
	ctx         context.Context
	backups     backupStore
	backup      *Backup
	spool       *os.File
	size, limit int64
}

func (w *partWriter) Write(data []byte) (int, error) {
	n, err := w.spool.WriteAt(data, w.size)
	if w.size += int64(n); err == nil && w.size >= w.limit {
		err = w.flush()
	}
	return n, err
}

func (w *partWriter) flush() error {
	if w.size == 0 {
		return nil
	}
	hash, key := sha256.New(), w.backups.partKey(w.backup.ID, len(w.backup.Parts))
	if _, err := io.Copy(hash, io.NewSectionReader(w.spool, 0, w.size)); err != nil {
		return err
	}
	if _, err := w.backups.storage.PutLocked(w.ctx, key, w.spool, w.size, time.Time{}); err != nil {
		return err
	}
	sum := fmt.Sprintf("%x", hash.Sum(nil))
	w.backup.Parts, w.backup.Size, w.size = append(w.backup.Parts, sum), w.backup.Size+w.size, 0
	return download(w.ctx, w.backups.storage, objectstore.Object{Key: key}, sum, io.Discard)
}

// partReader joins a backup's parts. It gives no byte of one before all are known to be right.
type partReader struct {
	ctx     context.Context
	backups backupStore
	backup  Backup
	spool   *os.File
	next    int
}

func (r *partReader) Read(data []byte) (int, error) {
	n, err := r.spool.Read(data)
	if !errors.Is(err, io.EOF) || r.next == len(r.backup.Parts) {
		return n, err
	}
	if err = r.spool.Truncate(0); err == nil {
		err = download(r.ctx, r.backups.storage, objectstore.Object{Key: r.backups.partKey(r.backup.ID, r.next)}, r.backup.Parts[r.next], io.NewOffsetWriter(r.spool, 0))
	}
	if err == nil {
		_, err = r.spool.Seek(0, io.SeekStart)
	}
	r.next++
	if err != nil {
		return 0, err
	}
	return r.spool.Read(data)
}
