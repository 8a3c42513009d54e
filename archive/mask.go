package archive

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/archive/retention"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Mask rewrites each file that has a column in clear which its feed has masked since, and then deletes the old one.
// It gives the old files. One that is locked past now stays, and is given by every pass until it can go.
func (a *Archiver) Mask(ctx context.Context, now time.Time, dryRun bool) (inClear []File, err error) {
	err = a.alone(ctx, func(p pass) error {
		var failures error
		for i := 0; i < len(a.project.Feeds) && !dryRun; i++ {
			failures = errors.Join(failures, a.feeds.ApplyMasks(ctx, a.project.Feeds[i]))
		}
		files, err := a.List(ctx)
		failures = errors.Join(failures, err)
		for _, feed := range a.project.Feeds {
			own := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Feed != feed.Name || f.Clear == nil })
			if len(own) > 0 && !dryRun {
				if err := p.mask(ctx, feed, own, now); err != nil {
					failures = errors.Join(failures, message.Error("archive.mask_failed", "feed", feed.Name, "cause", err), p.clearPending(ctx))
					continue
				}
			}
			inClear = append(inClear, own...)
		}
		return failures
	})
	return inClear, err
}

// Masking says what Mask does with a file that has columns in clear.
func (f File) Masking(now time.Time) string {
	columns := strings.Join(f.Clear, ", ")
	if f.LockedUntil.After(now) {
		return message.Text("archive.stays_in_clear", "columns", columns, "until", f.LockedUntil.In(now.Location()).Format(time.DateOnly))
	}
	return message.Text("archive.rewritten", "columns", columns)
}

func (p pass) mask(ctx context.Context, feed *project.Feed, files []File, now time.Time) (failures error) {
	for _, file := range files {
		if !file.Rewritten {
			failures = errors.Join(failures, p.rewrite(ctx, feed, file.Manifest, now))
		}
	}
	catalogue, err := p.stores.Control.ArchiveFiles(ctx)
	if err != nil {
		return errors.Join(failures, err)
	}
	p.reached("replace files")
	successors := control.SuccessorsIn(catalogue)
	if err := retention.ReplaceFiles(ctx, p.feeds, feed, successors); err != nil {
		return errors.Join(failures, err)
	}
	for _, file := range files {
		if next, rewritten := successors[file.Key]; rewritten && !file.LockedUntil.After(now) {
			failures = errors.Join(failures, p.purge(ctx, file.Key, catalogue[next].Manifest))
		}
	}
	return failures
}

// rewrite gives the new file the old one's age and lock, so that it stands in the same place among its month's.
func (p pass) rewrite(ctx context.Context, feed *project.Feed, old control.Manifest, now time.Time) error {
	return retention.MaskFile(ctx, p.feeds, feed, p.rowsIn(old), func(x *retention.Extract) error {
		m := p.manifestOf(x, now)
		m.ArchivedAt, m.Follows, m.Replaces, m.LockedUntil = old.ArchivedAt, old.Follows, append(slices.Clone(old.Replaces), old.Key), time.Time{}
		if old.LockedUntil.After(now) {
			m.LockedUntil = old.LockedUntil
		}
		m, err := p.store(ctx, x, m)
		if err != nil {
			return err
		}
		p.reached("keep file")
		return p.stores.Control.KeepArchiveFile(ctx, m)
	})
}

// purge takes the manifest too: the checksum of a few rows could be matched by guessing.
func (p pass) purge(ctx context.Context, key string, successor control.Manifest) error {
	if err := p.check(ctx, successor); err != nil {
		return err
	}
	for _, object := range []string{manifestKey(key), key} {
		p.reached("purge object")
		if err := p.storage.Purge(ctx, object); err != nil {
			return err
		}
	}
	return p.stores.Control.ForgetReplacedFile(ctx, key)
}

// followSuccessors is for a catalogue that is older than the rewriting of its files, as after the restore of a backup.
func (p pass) followSuccessors(ctx context.Context, catalogue map[string]control.ArchiveFile) error {
	successors := control.SuccessorsIn(catalogue)
	for _, feed := range p.project.Feeds {
		if slices.ContainsFunc(slices.Collect(maps.Values(successors)), func(key string) bool { return catalogue[key].Manifest.Feed == feed.Name }) {
			if err := retention.ReplaceFiles(ctx, p.feeds, feed, successors); err != nil {
				return err
			}
		}
	}
	return nil
}
