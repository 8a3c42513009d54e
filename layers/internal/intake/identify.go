package intake

import (
	"context"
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
	"github.com/decant-etl/decant/layers/internal/inputfile"
)

// identify learns the content of each ready file. One that is as it was last seen is neither fetched nor hashed.
func (x *inbox) identify(ctx context.Context) error {
	seenBefore, err := x.control.SeenFiles(ctx, x.feed.Name)
	if err != nil {
		return err
	}
	group, hashing := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range x.ready {
		if seen := seenBefore[file.entry.Name]; seen.Stamp != "" && seen.Stamp == file.found.Stamp {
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
	return x.remember(ctx, seenBefore)
}

func (x *inbox) remember(ctx context.Context, earlier map[string]control.SeenFile) error {
	var seen []control.SeenFile
	for _, file := range x.ready {
		if file.hashed && file.found.Steady(x.at) {
			seen = append(seen, control.SeenFile{Name: file.entry.Name, Stamp: file.found.Stamp, SHA256: file.entry.SHA256, Size: file.entry.Size})
		}
	}
	for _, found := range x.listed {
		delete(earlier, x.drop.Name(found.Path))
	}
	if x.listed == nil {
		clear(earlier)
	}
	if len(seen)+len(earlier) == 0 || x.locked.IsDryRun() {
		return nil
	}
	return x.control.SaveSeenFiles(ctx, x.feed.Name, seen, slices.Collect(maps.Keys(earlier)))
}

// spoil leaves a file that cannot be read for its batch to fail on, so that it stops no other.
func (f *candidate) spoil(cause error) {
	f.entry.SHA256, f.input.Path = "unreadable "+f.entry.Name, ""
	f.input.Records = func(context.Context, func(*ingest.Record) error) error { return cause }
}

// hash takes a growing file as far as its records are complete.
func (x *inbox) hash(ctx context.Context, f *candidate) error {
	file, err := os.Open(f.input.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var content io.ReadCloser = file
	if x.feed.Source.Grows {
		length, err := ingest.CompleteLength(x.feed, f.entry.Name, io.LimitReader(file, f.found.Size))
		if err != nil {
			return err
		}
		content, f.input.Part = inputfile.FirstBytes(file, length), &ingest.Part{To: length}
	}
	f.entry.SHA256, f.entry.Size, err = inputfile.CopyHashing(ctx, io.Discard, content)
	f.hashed = err == nil
	return err
}
