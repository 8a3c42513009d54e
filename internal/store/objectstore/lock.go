package objectstore

import (
	"context"
	"io"
	"time"

	"github.com/minio/minio-go/v7"
)

// Prepare creates the bucket, unless it is there. Object lock can only be relied on in one that was made with it.
func (s *Store) Prepare(ctx context.Context, locking bool) error {
	exists, err := s.client.BucketExists(ctx, s.bucket)
	if err == nil && !exists {
		err = s.client.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{ObjectLocking: locking})
	}
	if err == nil && locking {
		_, _, _, _, err = s.client.GetObjectLockConfig(ctx, s.bucket)
		return s.failure("find object lock on", "", err)
	}
	return s.failure("make", "", err)
}

// PutLocked is Put, and nobody can delete the version that it writes until a time, unless that is zero.
func (s *Store) PutLocked(ctx context.Context, key string, content io.ReaderAt, size int64, until time.Time) (Object, error) {
	options := minio.PutObjectOptions{DisableContentSha256: s.plainBodies, SendContentMd5: s.plainBodies}
	if !until.IsZero() {
		options.Mode, options.RetainUntilDate, options.SendContentMd5 = minio.Compliance, until.UTC(), true
	}
	info, err := s.client.PutObject(ctx, s.bucket, s.prefix+key, io.NewSectionReader(content, 0, size), size, options)
	if err == nil {
		err = s.flush()
	}
	return Object{Key: key, Size: info.Size, Modified: info.LastModified, ETag: info.ETag, Version: info.VersionID}, s.failure("write", key, err)
}
