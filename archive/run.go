package archive

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/decant-etl/decant/archive/retention"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Moved is a month whose rows went from DW to the archive, or would.
type Moved struct {
	Feed  string
	Month control.Month
	Rows  int64
	// Key is that of its file. A dry run has none.
	Key string
}

// Archive moves each whole month that is past its feed's retention out of DW, oldest first.
// It also gives new and changed KPIs the months that left before them. A feed stops at its first failure,
// with that month still in DW, and the other feeds go on.
func (a *Archiver) Archive(ctx context.Context, now time.Time, dryRun bool) (moved []Moved, err error) {
	err = a.alone(ctx, func(p pass) (failures error) {
		if dryRun {
			p.Archiver = New(a.project, a.stores, a.feeds.WithoutLocks())
		} else {
			failures = p.clearPending(ctx)
		}
		for _, feed := range a.project.Feeds {
			months, err := retention.MonthsDue(ctx, p.feeds, feed, now)
			for i := 0; i < len(months) && err == nil; i++ {
				var m Moved
				if m, err = p.move(ctx, feed, months[i], now, dryRun); err != nil {
					err = fmt.Errorf("archive %s of feed %q: %w", months[i], feed.Name, err)
				} else if m.Rows > 0 {
					moved = append(moved, m)
				}
			}
			failures = errors.Join(failures, err)
			if !dryRun {
				failures = errors.Join(failures, p.fillRollups(ctx, feed))
			}
		}
		return failures
	})
	return moved, err
}

func (p pass) move(ctx context.Context, feed *project.Feed, month control.Month, now time.Time, dryRun bool) (Moved, error) {
	x, err := retention.ExtractMonth(ctx, p.feeds, feed, month)
	if err != nil {
		return Moved{}, err
	}
	moved := Moved{Feed: feed.Name, Month: month, Rows: x.Figures.Rows}
	if dryRun {
		return moved, nil
	}
	m, found := p.unchanged(ctx, x)
	// A restored month that has lost all its rows gets an empty file, which tells a rebuilt catalogue so.
	if !found && (moved.Rows > 0 || !x.Earlier.RestoredUntil.IsZero()) {
		if m, err = p.store(ctx, x, p.manifestOf(x, now)); err != nil {
			return moved, errors.Join(err, p.clearPending(ctx))
		}
	}
	if err := retention.DropMonth(ctx, p.feeds, x, m.Key); err != nil {
		return moved, errors.Join(err, p.clearPending(ctx))
	}
	moved.Key = m.Key
	return moved, nil
}

// unchanged finds the file of a restored month, if that still has exactly DW's rows.
func (p pass) unchanged(ctx context.Context, x *retention.Extract) (control.Manifest, bool) {
	if x.Earlier.Away() || len(x.Earlier.Files) != 1 {
		return control.Manifest{}, false
	}
	catalogue, err := p.stores.Control.ArchiveFiles(ctx)
	m := catalogue[x.Earlier.Files[0]].Manifest
	if err != nil || !m.Equal(x.Figures) || !reflect.DeepEqual(m.Schema, x.Schema) || p.check(ctx, m) != nil {
		return control.Manifest{}, false
	}
	return m, true
}

// manifestOf describes a new file, as far as that is known before it is written.
func (p pass) manifestOf(x *retention.Extract, now time.Time) control.Manifest {
	feed := x.Feed
	m := control.Manifest{
		Format: formatVersion, Feed: feed.Name, Month: x.Month, Timezone: feed.Zone.String(), Schema: x.Schema, Figures: x.Figures, Through: x.Mark,
		Key:        fmt.Sprintf("%s/%s/%s/%s%s", p.project.Name, feed.Name, x.Month, uniqueName(now), fileSuffix),
		ArchivedAt: now.UTC(),
	}
	if x.Earlier.Away() {
		m.Follows = x.Earlier.Files
	}
	if feed.Retention.Lock.Set() {
		m.LockedUntil = feed.Retention.Lock.After(now).UTC().Truncate(time.Second)
	}
	return m
}

// store writes a file and its manifest, and proves both. The catalogue has the key first, so that no kill leaves an unknown object.
func (p pass) store(ctx context.Context, x *retention.Extract, m control.Manifest) (control.Manifest, error) {
	record := func() error {
		return p.stores.Control.SaveArchiveFile(ctx, control.ArchiveFile{Manifest: m, Pending: true})
	}
	if err := p.storage.Prepare(ctx, !m.LockedUntil.IsZero()); err != nil {
		return m, err
	}
	for _, step := range []struct {
		name string
		run  func() error
	}{
		{"claim key", record},
		{"write file", func() error { return p.upload(ctx, x, &m) }},
		{"write manifest", func() error { return putJSON(ctx, p.storage, manifestKey(m.Key), m, m.LockedUntil) }},
		{"catalogue file", record},
	} {
		p.reached(step.name)
		if err := step.run(); err != nil {
			return m, err
		}
	}
	return m, nil
}

// uniqueName sorts by time, and is never used twice.
func uniqueName(now time.Time) string {
	return now.UTC().Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:8])
}

// clearPending removes the files whose rows never left DW. Each is disowned first, so that a run which has lost its lock cannot still count on it.
func (p pass) clearPending(ctx context.Context) error {
	keys, err := p.stores.Control.DisownPendingFiles(ctx)
	for i := 0; i < len(keys) && err == nil; i++ {
		if err = p.storage.Delete(ctx, manifestKey(keys[i])); err == nil {
			err = p.storage.Delete(ctx, keys[i])
		}
		if err == nil {
			err = p.stores.Control.ForgetArchiveFile(ctx, keys[i])
		}
	}
	if err != nil {
		return message.Error("archive.cleanup_failed", "cause", err)
	}
	return nil
}
