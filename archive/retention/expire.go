// Package retention ends the life of a feed's rows in the stores: it expires the layers, vacuums DW, and takes months out of it and back.
package retention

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

	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/rejects"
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
	Warning *rejects.PurgeWarning
}

// Expire removes what a feed keeps no longer, judged by when each batch started. It leaves DW's published rows alone.
func Expire(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed, now time.Time, dryRun bool) (gone Expiry, err error) {
	if dryRun {
		feeds = feeds.WithoutLocks()
	}
	err = feeds.WithFeed(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		e := &expiry{feeds: feeds, c: c, gone: &gone, now: now.In(feed.Zone), dryRun: dryRun}
		// Kept input goes before the rejects, whose closures say which of its lines a person has dealt with.
		for _, step := range []func(context.Context) error{e.expireHeld, e.expireDownloads, e.expireKept, e.expireRejects, e.expireRequests, e.warn, e.forgetShipments, e.vacuum, e.fold} {
			if err := step(ctx); err != nil {
				return fmt.Errorf("expire feed %q: %w", feed.Name, err)
			}
		}
		return nil
	})
	return gone, err
}

type expiry struct {
	feeds  *feedtx.Manager
	c      *feedtx.Locked
	gone   *Expiry
	now    time.Time
	dryRun bool
}

func (e *expiry) expireHeld(ctx context.Context) error {
	held, err := e.c.HeldBatches(ctx)
	if err != nil {
		return err
	}
	kept := e.c.Feed.Retention
	for _, batch := range held {
		if batch.StartedAt.After(kept.ODSErr.Before(e.now)) && batch.StartedAt.After(kept.STG.Before(e.now)) {
			continue
		}
		e.gone.Held = append(e.gone.Held, batch)
		if !e.dryRun {
			if err := e.c.Lock.Discard(ctx, batch.ID, control.Superseded, message.Text("batch.expired", "reason", batch.Reason)); err != nil {
				return err
			}
		}
	}
	if e.dryRun {
		return nil
	}
	if e.c.Feed.Source.Live() {
		if _, err := stream.Sift(ctx, e.c.Reader.Project, e.c.Feed, e.c.Control); err != nil {
			return err
		}
	}
	return errors.Join(e.c.Sweep(ctx), e.c.ForgetReplaced(ctx), e.feeds.SweepDryRun(ctx, e.c.Feed))
}

// expireDownloads removes what a run that failed has left. The server has it still. A whole source's copies are in use.
func (e *expiry) expireDownloads(context.Context) error {
	if e.dryRun || e.c.Feed.Load.Whole() && !e.c.Feed.Masked() && !e.c.Feed.ByDate() {
		return nil
	}
	folder := e.c.DownloadFolder()
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil && !info.ModTime().After(e.c.Feed.Retention.ODSTmp.Before(e.now)) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
		}
	}
	return err
}

func (e *expiry) expireKept(ctx context.Context) error {
	entries, err := os.ReadDir(e.c.KeptFolder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	contents := make([]string, len(entries))
	for i, entry := range entries {
		contents[i], _, _ = strings.Cut(entry.Name(), ".")
	}
	young, err := e.c.Control.LoadedSince(ctx, e.c.Feed.Name, contents, e.c.Feed.Retention.ODSErr.Before(e.now))
	slices.Sort(young)
	for i := 0; i < len(entries) && err == nil; i++ {
		if _, stays := slices.BinarySearch(young, contents[i]); !stays {
			e.gone.KeptFiles++
			if !e.dryRun {
				err = os.Remove(filepath.Join(e.c.KeptFolder(), entries[i].Name()))
			}
		}
	}
	return err
}

// expireRejects goes by the batch that first turned a row away, so that all versions of a reject go together.
func (e *expiry) expireRejects(ctx context.Context) error {
	last, err := e.c.Control.Purgeable(ctx, e.c.Feed.Name, e.c.Feed.Retention.ODSErr.Before(e.now))
	if err != nil {
		return err
	}
	old := fmt.Sprintf("%s AND batch <= %d", e.c.Tables.Ours(), last)
	if e.gone.Rejects, err = e.c.Warehouse.Count(ctx, fmt.Sprintf("%s WHERE %s", e.c.Tables.Rejects, old)); err != nil {
		return err
	}
	if e.gone.OpenRejects, err = e.c.Warehouse.Count(ctx, e.c.Tables.Unresolved(e.c.Snapshot())+" WHERE "+old); err != nil || e.dryRun {
		return err
	}
	if err := e.c.Control.NotePurge(ctx, e.c.Feed.Name, last); err != nil {
		return err
	}
	if err := errors.Join(e.c.Warehouse.Erase(ctx, e.c.Tables.Rejects, old), e.c.Warehouse.Erase(ctx, e.c.Tables.Traces, old)); err != nil {
		return err
	}
	return e.c.Warehouse.Erase(ctx, e.c.Tables.Closures, fmt.Sprintf("%s AND toUInt64OrZero(splitByChar('-', id)[1]) <= %d", e.c.Tables.Ours(), last))
}

func (e *expiry) expireRequests(ctx context.Context) error {
	if e.dryRun {
		return nil
	}
	return e.c.Control.PurgeApprovalValues(ctx, e.c.Feed.Name, e.c.Feed.Retention.ODSErr.Before(e.now))
}

func (e *expiry) warn(ctx context.Context) (err error) {
	e.gone.Warning, err = rejects.NewReader(e.c.Reader).PurgeWarning(ctx, e.c.Feed, e.now)
	return err
}
