package layers

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Expiry is what left a feed's layers, or what would.
type Expiry struct {
	// Held are the held batches whose ODS_TMP is gone. The next run takes their input again.
	Held []*control.Batch
	// KeptFiles counts copies of input.
	KeptFiles int64
	// Rejects counts rows of ODS_ERR, of which OpenRejects were rejected and never dealt with.
	Rejects, OpenRejects int64
	// DeadRows counts the rows of DW that were changed, deleted or undone before the undo window.
	DeadRows int64
	// Warning is nil unless open rejects are soon to go.
	Warning *RejectWarning
}

// Expire removes what a feed keeps no longer, judged by when each batch started. It leaves DW's published rows alone.
func (l *Loader) Expire(ctx context.Context, feed *project.Feed, now time.Time, dryRun bool) (gone Expiry, err error) {
	if dryRun {
		l = l.WithoutLocks()
	}
	err = l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		e := &expiry{custody: c, Expiry: &gone, now: now.In(feed.Zone), dryRun: dryRun}
		// Kept input goes before the rejects, whose closures say which of its lines a person has dealt with.
		for _, step := range []func(context.Context) error{e.expireHeld, e.expireDownloads, e.expireKept, e.expireRejects, e.warn, e.forgetShipments, e.settle} {
			if err := step(ctx); err != nil {
				return fmt.Errorf("expire feed %q: %w", feed.Name, err)
			}
		}
		return nil
	})
	return gone, err
}

type expiry struct {
	*custody
	*Expiry
	now    time.Time
	dryRun bool
}

func (e *expiry) expireHeld(ctx context.Context) error {
	held, err := e.heldBatches(ctx)
	if err != nil {
		return err
	}
	kept := e.feed.Retention
	for _, batch := range held {
		if batch.StartedAt.After(kept.ODSTmp.Before(e.now)) && batch.StartedAt.After(kept.STG.Before(e.now)) {
			continue
		}
		e.Held = append(e.Held, batch)
		if !e.dryRun {
			if err := e.lock.Discard(ctx, batch.ID, control.Superseded, "expired while it was held; "+batch.Reason); err != nil {
				return err
			}
		}
	}
	if e.dryRun {
		return nil
	}
	if e.feed.Source.Live() {
		if _, err := (&intake{custody: e.custody}).siftSpool(ctx); err != nil {
			return err
		}
	}
	prefix := dryRunPrefix(e.feed)
	return errors.Join(e.sweep(ctx), e.control.IfFree(ctx, prefix, func() error { return e.clearDryRun(ctx, prefix) }))
}

// expireDownloads removes what a run that failed has left. The server has it still. A whole source's copies are in use.
func (e *expiry) expireDownloads(context.Context) error {
	if e.dryRun || e.feed.Load.Whole() && !e.feed.Masked() {
		return nil
	}
	folder := e.downloads()
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil && !info.ModTime().After(e.feed.Retention.ODSTmp.Before(e.now)) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
		}
	}
	return err
}

func (e *expiry) expireKept(ctx context.Context) error {
	entries, err := os.ReadDir(e.keptFolder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	contents := make([]string, len(entries))
	for i, entry := range entries {
		contents[i], _, _ = strings.Cut(entry.Name(), ".")
	}
	young, err := e.control.LoadedSince(ctx, e.feed.Name, contents, e.feed.Retention.ODSErr.Before(e.now))
	slices.Sort(young)
	for i := 0; i < len(entries) && err == nil; i++ {
		if _, stays := slices.BinarySearch(young, contents[i]); !stays {
			e.KeptFiles++
			if !e.dryRun {
				err = os.Remove(filepath.Join(e.keptFolder(), entries[i].Name()))
			}
		}
	}
	return err
}

// expireRejects goes by the batch that first turned a row away, so that all versions of a reject go together.
func (e *expiry) expireRejects(ctx context.Context) error {
	last, err := e.control.LastBatchBefore(ctx, e.feed.Name, e.feed.Retention.ODSErr.Before(e.now))
	if err != nil {
		return err
	}
	old := fmt.Sprintf("%s AND batch <= %d", e.ours(), last)
	if e.Rejects, err = e.warehouse.Count(ctx, fmt.Sprintf("%s WHERE %s", e.rejects, old)); err != nil {
		return err
	}
	if e.OpenRejects, err = e.warehouse.Count(ctx, e.unresolved(e.snapshot())+" WHERE "+old); err != nil || e.dryRun {
		return err
	}
	if err := e.control.NotePurge(ctx, e.feed.Name, last); err != nil {
		return err
	}
	if err := errors.Join(e.warehouse.Erase(ctx, e.rejects, old), e.warehouse.Erase(ctx, e.traces, old)); err != nil {
		return err
	}
	return e.warehouse.Erase(ctx, e.closures, fmt.Sprintf("%s AND toUInt64OrZero(splitByChar('-', id)[1]) <= %d", e.ours(), last))
}

func (e *expiry) warn(ctx context.Context) (err error) {
	e.Warning, err = e.PurgeWarning(ctx, e.feed, e.now)
	return err
}
