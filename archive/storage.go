package archive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/objectstore"
	"github.com/decant-etl/decant/internal/store/stores"
)

// storage is a bucket or a folder. An error for an absent key is an fs.ErrNotExist.
type storage interface {
	fmt.Stringer
	Prepare(ctx context.Context, locking bool) error
	PutLocked(ctx context.Context, key string, content io.ReaderAt, size int64, until time.Time) (objectstore.Object, error)
	Get(ctx context.Context, object objectstore.Object, from int64) (io.ReadCloser, error)
	List(ctx context.Context, start string) iter.Seq2[objectstore.Object, error]
	Delete(ctx context.Context, key string) error
	Purge(ctx context.Context, key string) error
	Elsewhere(ctx context.Context) bool
	Close()
}

func openStorage(address, projectDir string) (storage, error) {
	folder := strings.TrimPrefix(cmp.Or(address, filepath.Join(stores.Folder, "archive")), "file://")
	if !strings.Contains(folder, "://") {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(projectDir, folder)
		}
		absolute, err := filepath.Abs(folder)
		return objectstore.Folder(absolute), err
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "s3" { // err may quote the secret
		return nil, project.Usage("archive.url_unknown")
	}
	bucket, err := objectstore.Open(parsed, nil)
	if err != nil {
		return nil, project.Usage("archive.url_invalid", "cause", err)
	}
	return bucket, nil
}

// errAltered means that the storage does not give back what was written.
var errAltered = message.Error("archive.altered")

// download copies an object, and fails unless it has this SHA-256.
func download(ctx context.Context, from storage, object objectstore.Object, sum string, to io.Writer) error {
	body, err := from.Get(ctx, object, 0)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, hash), body); err != nil {
		return fmt.Errorf("read %s%s: %w", from, object.Key, err)
	}
	if hex.EncodeToString(hash.Sum(nil)) != sum {
		return fmt.Errorf("read %s%s: %w", from, object.Key, errAltered)
	}
	return nil
}

// putJSON stores a manifest, and reads it back.
func putJSON[T any](ctx context.Context, to storage, key string, manifest T, lockedUntil time.Time) error {
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	object, err := to.PutLocked(ctx, key, bytes.NewReader(text), int64(len(text)), lockedUntil)
	if err != nil {
		return err
	}
	return download(ctx, to, objectstore.Object{Key: key, Version: object.Version}, fmt.Sprintf("%x", sha256.Sum256(text)), io.Discard)
}

// formatVersion is that of the archive's manifests, and of what they describe.
const formatVersion = 1

// getJSON reads a manifest, unless its format is past the newest.
func getJSON[T any](ctx context.Context, from storage, key string, newest int) (manifest T, err error) {
	body, err := from.Get(ctx, objectstore.Object{Key: key}, 0)
	if err != nil {
		return manifest, err
	}
	defer func() { _ = body.Close() }()
	const mostBytes = 16 << 20
	text, err := io.ReadAll(io.LimitReader(body, mostBytes))
	if err != nil {
		return manifest, fmt.Errorf("read %s%s: %w", from, key, err)
	}
	var head struct{ Format int }
	if json.Unmarshal(text, &head) == nil && head.Format > newest {
		return manifest, message.Error("archive.too_new", "storage", from, "file", key)
	}
	if head.Format < 1 || json.Unmarshal(text, &manifest) != nil {
		return manifest, fmt.Errorf("read %s%s: %w", from, key, errAltered)
	}
	return manifest, nil
}

// keysUnder lists the keys that start so.
func keysUnder(ctx context.Context, from storage, start string) (keys []string, err error) {
	for object, err := range from.List(ctx, start) {
		if err != nil {
			return nil, err
		}
		keys = append(keys, object.Key)
	}
	return keys, nil
}

func keySet(ctx context.Context, from storage, start string) (map[string]bool, error) {
	keys, err := keysUnder(ctx, from, start)
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set, err
}
