// Package feedtx is the commit protocol: lock, recover, begin, attach, verify, commit.
//
// Nothing in DW is changed in place. An attempt is staged in scratch tables, attached under a number that
// readers cannot see yet, and published by one PostgreSQL commit that moves the feed's snapshot.
// Whoever takes a feed's lock first clears up after the last holder.
package feedtx

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Options are a Manager's optional parts.
type Options struct {
	// Actor is who the ledger says did it.
	Actor string
	// Participants are kept up with each change to a feed.
	Participants []Participant
	// Notify is told what people should know and no batch records, such as a skipped file.
	Notify   func(message string)
	Progress Progress
	// Now dates new batches, whose age retention goes by. Without it, PostgreSQL's clock does.
	Now func() time.Time
	// BeforeStep is where tests stop an attempt.
	BeforeStep func(step string)
	// AsRebuilt is as in a feedtable.Reader. Such a Manager takes no lock, and so changes nothing.
	AsRebuilt bool
}

// Progress follows one batch at a time. Advance is called from several goroutines.
type Progress interface {
	Start(feed string, bytes int64)
	Advance(rows, bytes int64)
	Step(name string)
	Finish()
}

type silent struct{}

func (silent) Start(string, int64) {}

func (silent) Advance(int64, int64) {}

func (silent) Step(string) {}

func (silent) Finish() {}

// Manager locks one project's feeds for a change. Any number may work at once, in any number of processes.
type Manager struct {
	Reader    feedtable.Reader
	Warehouse *warehouse.Client
	Control   *control.Store
	Options   Options

	widened *widenedFeeds
	// unlocked is set for a Manager whose feeds refuse every write to the ledger.
	unlocked bool
	dryRun   *dryRun
	survey   *survey
	// turn is set in an Overlap.
	turn *sync.Mutex
}

// New makes a Manager on open stores.
func New(p *project.Project, s *stores.Stores, secrets feedtable.Secrets, options Options) *Manager {
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	if options.Progress == nil {
		options.Progress = silent{}
	}
	if options.BeforeStep == nil {
		options.BeforeStep = func(string) {}
	}
	return &Manager{
		Reader:    feedtable.Reader{Project: p, Warehouse: s.Warehouse.Reader(), Ledger: s.Control, Secrets: secrets, AsRebuilt: options.AsRebuilt},
		Warehouse: s.Warehouse, Control: s.Control, Options: options, widened: &widenedFeeds{}, unlocked: options.AsRebuilt,
	}
}

// As gives a Manager that works in another's name, tells notify what it has to say, and shows no progress.
func (m *Manager) As(actor string, notify func(message string)) *Manager {
	other := *m
	other.Options.Actor, other.Options.Notify, other.Options.Progress = actor, notify, silent{}
	return &other
}

// Work is done on a feed under its lock.
type Work func(context.Context, *Locked) error

// WithFeed waits for a feed's lock, recovers the feed, and runs work on it as it is stored.
func (m *Manager) WithFeed(ctx context.Context, feed *project.Feed, work Work) error {
	return m.with(ctx, feed, false, work)
}

// WithMigrated is WithFeed for a load, which first brings the tables in line with the feed's file.
func (m *Manager) WithMigrated(ctx context.Context, feed *project.Feed, work Work) error {
	return m.with(ctx, feed, true, work)
}

func (m *Manager) with(ctx context.Context, feed *project.Feed, migrate bool, work Work) error {
	if m.unlocked {
		c, err := m.withoutLock(ctx, m.widened.latest(feed), migrate)
		if err != nil {
			return err
		}
		return work(ctx, c)
	}
	lock, err := m.Control.LockFeed(ctx, feed.Name, func() { m.Options.Notify(message.Text("load.waiting_for_lock", "feed", feed.Name)) })
	if err != nil {
		return fmt.Errorf("lock feed %q: %w", feed.Name, err)
	}
	defer lock.Unlock(ctx)
	// Nobody waits for a feed's lock while it has the turn, or a backup could wait for them in a circle.
	if m.turn != nil {
		m.turn.Lock()
		defer m.turn.Unlock()
	}
	c := m.locked(m.widened.latest(feed), lock)
	ctx = warehouse.Tagged(ctx, c.tag())
	if err := c.recover(ctx, migrate); err != nil {
		if _, inFiles := errors.AsType[*project.Error](err); inFiles {
			return err
		}
		return fmt.Errorf("prepare feed %q: %w", feed.Name, err)
	}
	err = work(ctx, c)
	if err == nil && ctx.Err() == nil && lock.State.OpenAttempt == 0 {
		lock.HandOver(ctx)
	}
	return err
}

// Examine runs work while nothing can change the feed. It changes nothing itself.
func (m *Manager) Examine(ctx context.Context, feed *project.Feed, work func(feedtable.Reader) error) error {
	return m.Control.Exclusively(ctx, []string{feed.Name}, func() error { return work(m.Reader) })
}
