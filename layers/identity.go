package layers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/store/control"
)

// identify learns the content of each ready file. One that is as it was last seen is neither fetched nor hashed.
func (x *inbox) identify(ctx context.Context) error {
	sightings, err := x.control.Sightings(ctx, x.feed.Name)
	if err != nil {
		return err
	}
	group, hashing := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range x.ready {
		if seen := sightings[file.entry.Name]; seen.Stamp != "" && seen.Stamp == file.found.Stamp {
			file.entry.SHA256, file.entry.Size = seen.SHA256, seen.Size
		} else if err = x.fetch(ctx, file); errors.Is(err, dropfolder.ErrChanged) {
			file.found.Waits, x.waiting, err = err.Error(), append(x.waiting, file), nil
		} else if err != nil {
			break
		} else if file.input.Path != "" {
			group.Go(func() error {
				if err := x.hash(hashing, file); err != nil {
					file.spoil(err)
				}
				return context.Cause(hashing)
			})
		}
	}
	if err := errors.Join(err, group.Wait()); err != nil {
		return fmt.Errorf("feed %q: %w", x.feed.Name, err)
	}
	x.ready = slices.DeleteFunc(x.ready, func(file *candidate) bool { return slices.Contains(x.waiting, file) })
	return x.remember(ctx, sightings)
}

func (x *inbox) remember(ctx context.Context, earlier map[string]control.Sighting) error {
	var seen []control.Sighting
	for _, file := range x.ready {
		if file.hashed && file.found.Steady(x.at) {
			seen = append(seen, control.Sighting{Name: file.entry.Name, Stamp: file.found.Stamp, SHA256: file.entry.SHA256, Size: file.entry.Size})
		}
	}
	for _, found := range x.listed {
		delete(earlier, x.drop.Name(found.Path))
	}
	if x.listed == nil {
		clear(earlier)
	}
	if len(seen)+len(earlier) == 0 || x.rehearsal != nil {
		return nil
	}
	return x.control.SaveSightings(ctx, x.feed.Name, seen, slices.Collect(maps.Keys(earlier)))
}

// spoil leaves a file that cannot be read for its batch to fail on, so that it stops no other.
func (f *candidate) spoil(cause error) {
	f.entry.SHA256, f.input.Path = "unreadable "+f.entry.Name, ""
	f.input.Records = func(context.Context, func(*ingest.Record) error) error { return cause }
}

// hash takes a growing file as far as its records are complete.
func (c *custody) hash(ctx context.Context, f *candidate) error {
	file, err := os.Open(f.input.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var content io.ReadCloser = file
	if c.feed.Source.Grows {
		length, err := ingest.CompleteLength(c.feed, f.entry.Name, io.LimitReader(file, f.found.Size))
		if err != nil {
			return err
		}
		content, f.input.Part = firstBytes(file, length), &ingest.Part{To: length}
	}
	f.entry.SHA256, f.entry.Size, err = copyHashing(ctx, io.Discard, content)
	f.hashed = err == nil
	return err
}

func firstBytes(file *os.File, length int64) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, 0, length), file}
}

// intact tells whether a file that has been read still has the content of its entry. A download has no stamp, and cannot change.
func intact(ctx context.Context, input ingest.Input, entry *control.File) bool {
	if input.Path == "" || entry.Lineage != nil || entry.Stamp == "" || dropfolder.Local(input.Path).Stamp == entry.Stamp {
		return true
	}
	if input.Part == nil {
		return false
	}
	file, err := os.Open(input.Path)
	return err == nil && copyExactly(ctx, io.Discard, firstBytes(file, entry.Size), entry) == nil
}

// copyExactly fails unless what it copied is the content that the register has for the file.
func copyExactly(ctx context.Context, to io.Writer, from io.ReadCloser, file *control.File) error {
	sum, _, err := copyHashing(ctx, to, from)
	if err == nil && sum != file.SHA256 {
		return errors.New("its content is not what was loaded")
	}
	return err
}

// copyHashing gives the SHA-256 of what it copied, and closes from.
func copyHashing(ctx context.Context, to io.Writer, from io.ReadCloser) (sum string, size int64, err error) {
	defer context.AfterFunc(ctx, func() { _ = from.Close() })()
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(to, hash), from)
	return hex.EncodeToString(hash.Sum(nil)), size, errors.Join(err, from.Close())
}
