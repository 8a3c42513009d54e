package dropfolder

import (
	"context"
	"io"
	"net/url"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/objectstore"
)

// bucket takes an object's ETag as its stamp, and its date for nothing but order and settling.
type bucket struct{ store *objectstore.Store }

func dialS3(_ context.Context, p *project.Project, connection string, address *url.URL) (folder, error) {
	trust, err := p.TLS(connection)
	if err != nil {
		return nil, err
	}
	store, err := objectstore.Open(address, trust)
	return bucket{store}, err
}

func fileOf(object objectstore.Object) File {
	return File{Path: object.Key, Size: object.Size, Modified: object.Modified, Stamp: object.ETag}
}

func objectOf(file File) objectstore.Object {
	return objectstore.Object{Key: file.Path, Size: file.Size, ETag: file.Stamp}
}

func (b bucket) list(ctx context.Context, base, pattern string) (files []File, err error) {
	list := b.store.ListFolder
	if reaches(pattern, 1) {
		list = b.store.List
	}
	for object, err := range list(ctx, strings.TrimPrefix(base+"/", "./")) {
		if err != nil {
			return nil, err
		}
		files = append(files, fileOf(object))
	}
	return files, nil
}

func (b bucket) stat(ctx context.Context, name string) (File, error) {
	object, err := b.store.Stat(ctx, name)
	return fileOf(object), err
}

func (b bucket) open(ctx context.Context, file File, from int64) (io.ReadCloser, error) {
	return b.store.Get(ctx, objectOf(file), from)
}

func (b bucket) move(ctx context.Context, file File, to string) error {
	if err := b.store.Copy(ctx, objectOf(file), to); err != nil {
		return err
	}
	return b.remove(ctx, file)
}

func (b bucket) remove(ctx context.Context, file File) error { return b.store.Delete(ctx, file.Path) }

func (b bucket) close() { b.store.Close() }
