package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/objectstore"
)

// The statuses of a File.
const (
	// statusArchived is of a file whose rows DW does not have.
	statusArchived = "archived"
	// statusRestored is of a file whose rows DW has again.
	statusRestored = "restored"
	// statusUnused is of a file that no month counts on. An older backup may.
	statusUnused = "unused"
)

// File is an entry of the catalogue.
type File struct {
	control.Manifest
	// Status is archived, restored or unused.
	Status string
	// RestoredUntil is zero unless its month is restored.
	RestoredUntil time.Time
}

// List is the catalogue, by feed, month and age.
func (a *Archiver) List(ctx context.Context) (files []File, err error) {
	states, err := a.stores.Control.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	catalogue, err := a.stores.Control.ArchiveFiles(ctx)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(catalogue)) {
		file := File{Manifest: catalogue[key].Manifest, Status: statusUnused}
		if month := states[file.Feed].Snapshot.Archived[file.Month]; slices.Contains(month.Files, key) {
			if file.Status, file.RestoredUntil = statusRestored, month.RestoredUntil; month.Away() {
				file.Status = statusArchived
			}
		}
		if !catalogue[key].Pending {
			files = append(files, file)
		}
	}
	for _, state := range states {
		for _, month := range state.Snapshot.Archived {
			for _, key := range month.Files {
				if _, found := catalogue[key]; !found {
					err = errors.Join(err, notCatalogued(key))
				}
			}
		}
	}
	return files, err
}

// Verdict is what Verify found of one file.
type Verdict struct {
	File
	// Result is ok, missing, altered or unreadable.
	Result string
}

// Verify reads every file that a month counts on, of these feeds or else of all. Its error says what is wrong with each.
func (a *Archiver) Verify(ctx context.Context, feeds ...string) (verdicts []Verdict, err error) {
	err = a.alone(ctx, func(p pass) error {
		files, failures := a.List(ctx)
		for _, file := range files {
			if file.Status == statusUnused || len(feeds) > 0 && !slices.Contains(feeds, file.Feed) {
				continue
			}
			v, err := Verdict{File: file, Result: "unreadable"}, p.check(ctx, file.Manifest)
			switch {
			case err == nil:
				v.Result = "ok"
			case errors.Is(err, fs.ErrNotExist):
				v.Result = "missing"
			case errors.Is(err, errAltered):
				v.Result = "altered"
			}
			verdicts, failures = append(verdicts, v), errors.Join(failures, err)
		}
		return failures
	})
	return verdicts, err
}

// check proves a file and its manifest as any reader of the storage meets them, and the version that a restore reads.
func (p pass) check(ctx context.Context, m control.Manifest) error {
	stored, err := getJSON[control.Manifest](ctx, p.storage, manifestKey(m.Key))
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(stored, m) {
		return fmt.Errorf("read %s%s: %w", p.storage, manifestKey(m.Key), errAltered)
	}
	if err := p.prove(ctx, m); err != nil || m.Version == "" {
		return err
	}
	if err := download(ctx, p.storage, objectstore.Object{Key: m.Key}, m.SHA256, io.Discard); err != nil {
		return fmt.Errorf("%w; its version %s is whole, and a restore reads that", err, m.Version)
	}
	return nil
}

// Rebuild adds to the catalogue each manifest that it lacks. A feed that has published nothing, as after the
// loss of the stores, also takes its months back, so that they can be restored and their keys are taken.
func (a *Archiver) Rebuild(ctx context.Context) (added int, err error) {
	err = a.alone(ctx, func(p pass) error {
		keys, err := keysUnder(ctx, p.storage, a.project.Name+"/")
		if err != nil {
			return err
		}
		catalogue, err := a.stores.Control.ArchiveFiles(ctx)
		if err != nil {
			return err
		}
		for _, key := range keys {
			name, isManifest := strings.CutSuffix(key, manifestSuffix)
			if _, known := catalogue[name+fileSuffix]; known || !isManifest {
				continue
			}
			m, err := getJSON[control.Manifest](ctx, p.storage, key)
			if err == nil && m.Key != name+fileSuffix {
				err = fmt.Errorf("%s%s is the manifest of %s; move it back", p.storage, key, m.Key)
			}
			if catalogue[m.Key] = (control.ArchiveFile{Manifest: m}); err == nil {
				err = a.stores.Control.SaveArchiveFile(ctx, catalogue[m.Key])
			}
			if err != nil {
				return err
			}
			added++
		}
		return p.adopt(ctx, catalogue)
	})
	return added, err
}

// adopt goes by each month's newest manifest, which names the other files that count.
func (p pass) adopt(ctx context.Context, catalogue map[string]control.ArchiveFile) error {
	oldestFirst := slices.SortedFunc(maps.Values(catalogue), func(a, b control.ArchiveFile) int {
		return cmp.Or(a.Manifest.ArchivedAt.Compare(b.Manifest.ArchivedAt), cmp.Compare(a.Manifest.Through, b.Manifest.Through))
	})
	for _, feed := range p.project.Feeds {
		months := map[control.Month][]string{}
		for _, file := range oldestFirst {
			if m := file.Manifest; m.Feed == feed.Name && !file.Pending {
				months[m.Month] = append(slices.Clone(m.Follows), m.Key)
			}
		}
		if len(months) == 0 {
			continue
		}
		files, err := p.rowsOf(slices.Concat(slices.Collect(maps.Values(months))...), catalogue)
		if err == nil {
			err = p.loader.Adopt(ctx, feed, files)
		}
		if err != nil {
			return fmt.Errorf("take the months of feed %q back: %w", feed.Name, err)
		}
	}
	return nil
}
