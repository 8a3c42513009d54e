package archive

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/store/objectstore"
)

// piece is one encrypted object. It is written once, and every later backup of its series may count on it.
type piece struct {
	// Name is the id of the backup that wrote it, a slash, and the keyed hash of its content.
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// series has the pieces of the backups that build on one full backup, and their key.
type series struct {
	storage storage
	folder  string
	key     sealed.Key
}

func (s series) keyOf(p piece) string { return path.Join(s.folder, p.Name) }

// fetch gives a piece as it is stored, and its content, which is known to be what was written.
func (s series) fetch(ctx context.Context, p piece) (object, content []byte, err error) {
	body, err := s.storage.Get(ctx, objectstore.Object{Key: s.keyOf(p)}, 0)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = body.Close() }()
	if object, err = io.ReadAll(io.LimitReader(body, p.Size+1)); err == nil {
		if content, err = s.key.Open(object); err != nil || s.key.Name(content) != path.Base(p.Name) {
			err = errAltered
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read %s%s: %w", s.storage, s.keyOf(p), err)
	}
	return object, content, nil
}

// read writes the content of pieces, each with one write.
func (s series) read(ctx context.Context, pieces []piece, to io.Writer) error {
	for _, p := range pieces {
		_, content, err := s.fetch(ctx, p)
		if err == nil {
			_, err = to.Write(content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// store writes a piece's object, and reads it back.
func (s series) store(ctx context.Context, p piece, object []byte) error {
	if _, err := s.storage.PutLocked(ctx, s.keyOf(p), bytes.NewReader(object), p.Size, time.Time{}); err != nil {
		return err
	}
	return download(ctx, s.storage, objectstore.Object{Key: s.keyOf(p)}, fmt.Sprintf("%x", sha256.Sum256(object)), io.Discard)
}

// stored has the key of every object that the storage lists for the series.
func (s series) stored(ctx context.Context) (map[string]bool, error) {
	return keySet(ctx, s.storage, s.folder+"/")
}

// pieceWriter adds one backup's pieces to a series.
type pieceWriter struct {
	series
	backup *Backup
	// known has the pieces of the backup before, and this one's, by their hashes.
	known map[string]piece
	// limit is the size of content at which a piece ends.
	limit int
}

func (w *pieceWriter) put(ctx context.Context, content []byte) (piece, error) {
	hash := w.key.Name(content)
	if p, found := w.known[hash]; found {
		return p, nil
	}
	object, err := w.key.Seal(content)
	p := piece{path.Join(w.backup.ID, hash), int64(len(object))}
	if err == nil {
		err = w.store(ctx, p, object)
	}
	if err == nil {
		w.known[hash] = p
		w.backup.Added += p.Size
	}
	return p, err
}

// cut stores all that write gives, and never divides one write between two pieces.
func (w *pieceWriter) cut(ctx context.Context, write func(io.Writer) error) ([]piece, error) {
	return w.cutWhere(ctx, write, func([]byte, int) bool { return false })
}

// cutByContent is for text that is read whole each night, with one line in each write. The lines themselves decide
// where pieces end, so a line that comes or goes changes one piece and not all that follow.
func (w *pieceWriter) cutByContent(ctx context.Context, write func(io.Writer) error) ([]piece, error) {
	const least, usual = 8 << 10, 32 << 10
	return w.cutWhere(ctx, write, func(line []byte, size int) bool { return size >= least && xxhash.Sum64(line)%usual < uint64(len(line)) })
}

func (w *pieceWriter) cutWhere(ctx context.Context, write func(io.Writer) error, ends func(last []byte, size int) bool) (pieces []piece, err error) {
	var waiting []byte
	flush := func() error {
		p, err := w.put(ctx, waiting)
		pieces, waiting = append(pieces, p), waiting[:0]
		return err
	}
	err = write(writerFunc(func(data []byte) error {
		if waiting = append(waiting, data...); len(waiting) >= w.limit || ends(data, len(waiting)) {
			return flush()
		}
		return nil
	}))
	if err == nil && len(waiting) > 0 {
		err = flush()
	}
	return pieces, err
}

// writerFunc takes each write whole.
type writerFunc func([]byte) error

func (f writerFunc) Write(data []byte) (int, error) { return len(data), f(data) }
