package feedtx

import (
	"cmp"
	"context"
	"sync"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Locked is a feed under its lock, and recovered.
type Locked struct {
	Feed   *project.Feed
	Tables feedtable.Tables
	// Pending is the feed's file while its tables do not fit that. Feed is then the stored one.
	Pending *project.Feed
	Lock    *control.Lock

	Reader    feedtable.Reader
	Warehouse *warehouse.Client
	Control   *control.Store
	Options   Options
	manager   *Manager
	// rejectsShown is the digest of the view of rejects, where that is known.
	rejectsShown string
	// existing is as of the recovery, and the participants keep their own part of it up to date. It is recalled if it is from a survey.
	existing feedtable.Catalogue
	recalled bool
	// named has the scratch tables that may have been made since.
	named sync.Map
}

func (m *Manager) locked(feed *project.Feed, lock *control.Lock) *Locked {
	c := &Locked{Lock: lock, Reader: m.Reader, Warehouse: m.Warehouse, Control: m.Control, Options: m.Options, manager: m, existing: feedtable.Catalogue{}}
	c.use(feedtable.AsStored(m.Warehouse.Databases, feed, lock.State.Schema))
	return c
}

func (c *Locked) use(tables feedtable.Tables, pending *project.Feed) {
	c.Feed, c.Tables, c.Pending = tables.Feed, tables, pending
}

// Snapshot is what is published.
func (c *Locked) Snapshot() control.Snapshot { return c.Lock.State.Snapshot }

// Save stores a snapshot with the mark unmoved, and leaves the view as it is.
func (c *Locked) Save(ctx context.Context, s control.Snapshot) error {
	return c.Lock.SaveSchema(ctx, *c.Lock.State.Schema, s)
}

// Show saves a snapshot, and replaces the views.
func (c *Locked) Show(ctx context.Context, s control.Snapshot) error {
	if err := c.Save(ctx, s); err != nil {
		return err
	}
	return c.replaceViews(ctx)
}

// replaceViews shows readers the snapshot that is saved. The feed's own view comes last, so that it tells whether all are current.
func (c *Locked) replaceViews(ctx context.Context) error {
	if err := c.showParticipants(ctx); err != nil {
		return err
	}
	if err := c.showRejects(ctx); err != nil {
		return err
	}
	view, _ := c.Tables.ViewOf(*c.Lock.State.Schema, c.Snapshot())
	return c.Warehouse.Exec(ctx, view)
}

// showRejects replaces the view of the feed's rejects, unless it is current. A mask counts for it before the tables are migrated.
func (c *Locked) showRejects(ctx context.Context) error {
	statement, digest := feedtable.Of(c.Warehouse.Databases, cmp.Or(c.Pending, c.Feed)).RejectsViewOf(*c.Lock.State.Schema, c.Snapshot())
	if digest == c.rejectsShown {
		return nil
	}
	if err := c.Warehouse.Exec(ctx, statement); err != nil {
		return err
	}
	c.rejectsShown = digest
	return nil
}

// HeldBatches lists those that wait for a release.
func (c *Locked) HeldBatches(ctx context.Context) ([]*control.Batch, error) {
	return c.Control.Batches(ctx, control.BatchFilter{Feed: c.Feed.Name, Status: control.Held})
}

// tag marks the statements of whoever has the feed's lock.
func (c *Locked) tag() string { return "decant " + c.Tables.View.String() }

// Notify tells people something of the feed.
func (c *Locked) Notify(code message.Code, args ...any) { c.Report(message.Text(code, args...)) }

// Report is Notify for a text that is worded already.
func (c *Locked) Report(text string) { c.Options.Notify(c.Feed.Name + ": " + text) }

// NewBatch describes one that is yet to enter the ledger.
func (c *Locked) NewBatch(kind control.Kind, mode project.Mode, files ...*control.File) *control.Batch {
	return &control.Batch{
		Feed: c.Feed.Name, Kind: kind, Mode: mode, Actor: c.Options.Actor,
		FeedVersion: c.Feed.Version(), Dictionaries: map[string]uint32{}, Files: files,
	}
}
