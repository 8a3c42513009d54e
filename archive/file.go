package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/archive/retention"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/objectstore"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const fileSuffix, manifestSuffix = ".parquet", ".manifest.json"

func manifestKey(fileKey string) string {
	return strings.TrimSuffix(fileKey, fileSuffix) + manifestSuffix
}

// upload writes an extract's rows under the manifest's key, reads them back, and completes the manifest.
// Meanwhile the file is decoded and proved, so reading it back need only compare its hash.
// It goes through a spool, since an upload of unknown size takes a cut stream for a whole one.
func (p pass) upload(ctx context.Context, x *retention.Extract, m *control.Manifest) error {
	spool, err := spoolFile(p.project.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = spool.Close() }()
	hash := sha256.New()
	file := newParquetWriter(io.MultiWriter(spool, hash), m.Feed, m.Schema)
	blocks := warehouse.With(ctx, warehouse.Settings{"max_block_size": fmt.Sprint(rowsPerBlock)})
	if err := cmp.Or(p.stores.Warehouse.EachBlock(blocks, x.Query, x.Schema, file.take), file.finish()); err != nil {
		return err
	}
	if m.Size, err = spool.Seek(0, io.SeekCurrent); err != nil {
		return err
	}
	p.reached("upload file")
	m.SHA256 = hex.EncodeToString(hash.Sum(nil))
	var object objectstore.Object
	var both errgroup.Group
	both.Go(func() (err error) {
		if object, err = p.storage.PutLocked(ctx, m.Key, spool, m.Size, m.LockedUntil); err != nil {
			return err
		}
		p.reached("read file back")
		return download(ctx, p.storage, objectstore.Object{Key: m.Key, Version: object.Version}, m.SHA256, io.Discard)
	})
	both.Go(func() error {
		return p.proveRows(ctx, *m, func(visit blockVisitor) error { return readParquet(spool, *m, visit) })
	})
	err = both.Wait()
	m.Version = object.Version
	return err
}

type blockVisitor = func([]*warehouse.Vector) error

// read calls visit with each block of a file, once all its bytes are known to be right.
func (p pass) read(ctx context.Context, m control.Manifest, visit blockVisitor) error {
	spool, err := spoolFile(p.project.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = spool.Close() }()
	if err := p.fetchFile(ctx, m, spool); err != nil {
		return err
	}
	return readParquet(spool, m, visit)
}

// fetchFile reads the version that was written. A copy of the storage has no such version, and there the key's own serves if its hash is right.
func (p pass) fetchFile(ctx context.Context, m control.Manifest, spool *os.File) error {
	err := download(ctx, p.storage, objectstore.Object{Key: m.Key, Version: m.Version}, m.SHA256, io.NewOffsetWriter(spool, 0))
	if err != nil && m.Version != "" && download(ctx, p.storage, objectstore.Object{Key: m.Key}, m.SHA256, io.NewOffsetWriter(spool, 0)) == nil {
		return nil
	}
	return err
}

// prove reads a file back, and proves its rows.
func (p pass) prove(ctx context.Context, m control.Manifest) error {
	return p.proveRows(ctx, m, func(visit blockVisitor) error { return p.read(ctx, m, visit) })
}

// proveRows demands that a file's values come to the count and checksums that ClickHouse computed in DW.
func (p pass) proveRows(ctx context.Context, m control.Manifest, eachBlock func(blockVisitor) error) error {
	var sums retention.Checksums
	err := eachBlock(func(vectors []*warehouse.Vector) error {
		sums.Add(vectors)
		return ctx.Err()
	})
	differs := func(field project.Field) bool { return sums.Of(field.Name) != m.Checksums[field.Name] }
	if err == nil && (sums.Rows != m.Rows || slices.ContainsFunc(m.Schema, differs)) {
		return message.Error("archive.differs_from_dw", "storage", p.storage, "file", m.Key, "cause", errAltered)
	}
	return err
}

// rowsOf lists the files of these keys to be read one at a time.
func (p pass) rowsOf(keys []string, catalogue map[string]control.ArchiveFile) ([]retention.ArchivedRows, error) {
	files := make([]retention.ArchivedRows, len(keys))
	for i, key := range keys {
		entry, found := catalogue[key]
		if !found {
			return nil, notCatalogued(key)
		}
		files[i] = p.rowsIn(entry.Manifest)
	}
	return files, nil
}

func (p pass) rowsIn(m control.Manifest) retention.ArchivedRows {
	return retention.ArchivedRows{Manifest: m, Each: func(ctx context.Context, visit blockVisitor) error {
		err := p.read(ctx, m, visit)
		if errors.Is(err, fs.ErrNotExist) {
			return message.Error("archive.maybe_superseded", "cause", err)
		}
		return err
	}}
}

func notCatalogued(key string) error {
	return message.Error("archive.not_catalogued", "file", key)
}
