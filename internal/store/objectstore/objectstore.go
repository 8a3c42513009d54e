// Package objectstore speaks plain S3 to one bucket, or to a prefix of one.
package objectstore

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/decant-etl/decant/internal/base/message"
)

// Store is a bucket. Its keys are relative to the prefix that it was opened with.
// An error for an absent key is an fs.ErrNotExist.
type Store struct {
	client         *minio.Client
	bucket, prefix string
	transport      *http.Transport
	// plainBodies is set where a body may not be sent in signed chunks, as minio-go would over plain HTTP. OSS refuses those.
	plainBodies bool
	// dataFolder is where this machine sees the files of a server that does not sync them.
	dataFolder string
}

// Object describes what a key holds.
type Object struct {
	Key      string
	Size     int64
	Modified time.Time
	// ETag changes with the content, but is no hash of it.
	ETag string
	// Version is empty in a listing, and in a bucket that keeps no versions.
	Version string
}

const form = "s3://KEY:SECRET@HOST/BUCKET/PREFIX?secure=false&region=REGION"

// Open takes a URL of the form s3://KEY:SECRET@HOST/BUCKET/PREFIX?secure=false&region=REGION, and sends nothing yet.
// Without a key, requests are anonymous. trust may be nil, for the machine's own authorities.
// addressing=virtual puts the bucket in the host's name, and addressing=path in the path.
// With sync=FOLDER, a write returns only once that folder's file system is synced.
func Open(address *url.URL, trust *tls.Config) (*Store, error) {
	bucket, prefix, _ := strings.Cut(strings.Trim(address.Path, "/"), "/")
	if address.Scheme != "s3" || address.Host == "" || bucket == "" {
		return nil, message.Error("bucket.url_incomplete", "form", form)
	}
	password, _ := address.User.Password()
	options := &minio.Options{Creds: credentials.NewStaticV4(address.User.Username(), password, ""), Secure: true, MaxRetries: 4}
	for name, values := range address.Query() {
		var err error
		switch name {
		case "region":
			options.Region = values[0]
		case "sync", "addressing": // read below
		case "secure":
			if options.Secure, err = strconv.ParseBool(values[0]); err != nil {
				return nil, message.Error("bucket.secure_invalid")
			}
		default:
			return nil, message.Error("bucket.option_unknown", "option", name, "form", form)
		}
	}
	if err := chooseAddressing(options, address.Hostname(), address.Query().Get("addressing")); err != nil {
		return nil, err
	}
	transport, err := minio.DefaultTransport(options.Secure)
	if err != nil {
		return nil, err
	}
	options.Transport = transport
	if trust != nil {
		transport.TLSClientConfig = trust
	}
	if prefix != "" {
		prefix += "/"
	}
	client, err := minio.New(address.Host, options)
	if err != nil {
		return nil, err
	}
	return &Store{
		client: client, bucket: bucket, prefix: prefix, transport: transport, dataFolder: address.Query().Get("sync"),
		plainBodies: !options.Secure && options.BucketLookup == minio.BucketLookupDNS,
	}, nil
}

// Close ends the connections that are kept for reuse.
func (s *Store) Close() { s.transport.CloseIdleConnections() }

// String names the store without its secret.
func (s *Store) String() string {
	return fmt.Sprintf("s3://%s/%s/%s", s.client.EndpointURL().Host, s.bucket, s.prefix)
}

// List yields every object whose key starts so, however many pages they fill. An error ends it.
func (s *Store) List(ctx context.Context, start string) iter.Seq2[Object, error] {
	return s.list(ctx, minio.ListObjectsOptions{Prefix: s.prefix + start, Recursive: true})
}

// ListFolder is List without the keys that have a further slash.
func (s *Store) ListFolder(ctx context.Context, start string) iter.Seq2[Object, error] {
	return s.list(ctx, minio.ListObjectsOptions{Prefix: s.prefix + start})
}

func (s *Store) list(ctx context.Context, options minio.ListObjectsOptions) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		for info := range s.client.ListObjectsIter(ctx, s.bucket, options) {
			if info.Err != nil {
				yield(Object{}, s.failure("list", "", info.Err))
				return
			}
			if !strings.HasSuffix(info.Key, "/") && !yield(s.objectOf(info), nil) {
				return
			}
		}
		// A cancelled listing just stops, and must not pass for a whole one.
		if ctx.Err() != nil {
			yield(Object{}, context.Cause(ctx))
		}
	}
}

func (s *Store) objectOf(info minio.ObjectInfo) Object {
	return Object{Key: strings.TrimPrefix(info.Key, s.prefix), Size: info.Size, Modified: info.LastModified, ETag: info.ETag, Version: info.VersionID}
}

// Stat describes one object.
func (s *Store) Stat(ctx context.Context, key string) (Object, error) {
	info, err := s.client.StatObject(ctx, s.bucket, s.prefix+key, minio.StatObjectOptions{})
	return s.objectOf(info), s.failure("look at", key, err)
}

// Get reads an object from a byte on. Only its Key is needed: with a Version it reads that one,
// and with an ETag it fails if the content is now another.
func (s *Store) Get(ctx context.Context, object Object, from int64) (io.ReadCloser, error) {
	options := minio.GetObjectOptions{VersionID: object.Version}
	var err error
	if object.ETag != "" {
		err = options.SetMatchETag(object.ETag)
	}
	if from > 0 {
		err = errors.Join(err, options.SetRange(from, 0))
	}
	if err != nil {
		return nil, err
	}
	body, _, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.bucket, s.prefix+object.Key, options)
	return body, s.failure("read", object.Key, err)
}

// Put stores exactly size bytes, or fails and leaves the key as it was.
func (s *Store) Put(ctx context.Context, key string, content io.ReaderAt, size int64) (Object, error) {
	return s.PutLocked(ctx, key, content, size, time.Time{})
}

// Copy copies an object within the store, on the server. With an ETag it fails if the content is now another.
func (s *Store) Copy(ctx context.Context, from Object, to string) error {
	const mostInOneRequest = 5 << 30
	source := minio.CopySrcOptions{Bucket: s.bucket, Object: s.prefix + from.Key, VersionID: from.Version, MatchETag: from.ETag}
	target := minio.CopyDestOptions{Bucket: s.bucket, Object: s.prefix + to}
	var err error
	if from.Size > mostInOneRequest {
		_, err = s.client.ComposeObject(ctx, target, source)
	} else {
		_, err = s.client.CopyObject(ctx, target, source)
	}
	if err == nil {
		err = s.flush()
	}
	return s.failure("copy", from.Key, err)
}

// Delete removes a key. One that is absent is no error.
func (s *Store) Delete(ctx context.Context, key string) error {
	return s.failure("delete", key, s.client.RemoveObject(ctx, s.bucket, s.prefix+key, minio.RemoveObjectOptions{}))
}

func (s *Store) failure(verb, key string, err error) error {
	if err == nil {
		return nil
	}
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	return fmt.Errorf("%s %s%s: %w", verb, s, key, err)
}
