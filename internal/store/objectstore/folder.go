package objectstore

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/base/message"
)

// Folder keeps objects as files under a path, with the promises of a Store.
type Folder string

func (f Folder) String() string { return string(f) + "/" }

func (f Folder) path(key string) string { return filepath.Join(string(f), filepath.FromSlash(key)) }

// Close does nothing.
func (Folder) Close() {}

// Prepare refuses locks, which a folder cannot keep.
func (f Folder) Prepare(_ context.Context, locking bool) error {
	if locking {
		return message.Error("bucket.lock_needs_s3", "folder", f.String())
	}
	return os.MkdirAll(string(f), 0o700)
}

// partial ends the name of a file that is being written. Unlike a random name, it lets List and Delete find what a kill has left.
const partial = ".partial"

// PutLocked stores exactly size bytes, on disk before the key appears. It locks nothing; see Prepare.
func (f Folder) PutLocked(_ context.Context, key string, content io.ReaderAt, size int64, _ time.Time) (Object, error) {
	target := f.path(key)
	if err := os.MkdirAll(filepath.Dir(target), 0o750); err != nil {
		return Object{}, err
	}
	file, err := os.OpenFile(target+partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o640)
	if err != nil {
		return Object{}, err
	}
	_, err = io.CopyN(file, io.NewSectionReader(content, 0, size), size)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), target)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	// Each folder on the way must outlast a power cut too, up to the one that holds the root.
	for folder := target; err == nil && folder != filepath.Dir(string(f)); {
		folder = filepath.Dir(folder)
		err = durable.SyncFolder(folder)
	}
	return Object{Key: key, Size: size}, err
}

// Get reads an object from a byte on.
func (f Folder) Get(_ context.Context, object Object, from int64) (io.ReadCloser, error) {
	file, err := os.Open(f.path(object.Key))
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(from, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// List yields the key of every object whose key starts so, and of every write that was cut short.
func (f Folder) List(_ context.Context, start string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		err := fs.WalkDir(os.DirFS(string(f)), path.Dir(start), func(key string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && strings.HasPrefix(key, start) && !yield(Object{Key: key}, nil) {
				return fs.SkipAll
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			yield(Object{}, err)
		}
	}
}

// Delete removes a key, and what an interrupted write left of it. One that is absent is no error.
func (f Folder) Delete(_ context.Context, key string) error {
	for _, name := range []string{f.path(key), f.path(key) + partial} {
		if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	_ = os.Remove(filepath.Dir(f.path(key))) // it goes only if it is empty
	return nil
}
