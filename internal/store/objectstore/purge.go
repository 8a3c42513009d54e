package objectstore

import (
	"context"

	"github.com/minio/minio-go/v7"
)

// Purge removes every version of a key, which Delete would only hide in a bucket that keeps versions. It fails on one that is locked.
func (s *Store) Purge(ctx context.Context, key string) error {
	for version := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.prefix + key, Recursive: true, WithVersions: true}) {
		err := version.Err
		if err == nil && version.Key == s.prefix+key {
			err = s.client.RemoveObject(ctx, s.bucket, version.Key, minio.RemoveObjectOptions{VersionID: version.VersionID})
		}
		if err != nil {
			return s.failure("delete", key, err)
		}
	}
	return context.Cause(ctx)
}

// Purge is Delete, since a folder keeps no versions.
func (f Folder) Purge(ctx context.Context, key string) error { return f.Delete(ctx, key) }
