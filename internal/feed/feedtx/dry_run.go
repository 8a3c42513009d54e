package feedtx

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// WithoutLocks gives a Manager that takes no feed's lock, and so cannot change what is stored.
func (m *Manager) WithoutLocks() *Manager {
	other := *m
	other.unlocked = true
	return &other
}

// withoutLock takes a feed as it is published now, and leaves what was interrupted to the next load.
// In place of a migration, it reads the tables as that would leave them.
func (m *Manager) withoutLock(ctx context.Context, feed *project.Feed, migrated bool) (*Locked, error) {
	state, err := m.Control.Feed(ctx, feed.Name)
	if err != nil {
		return nil, err
	}
	state.OpenAttempt = 0
	c, tables := m.locked(feed, control.Unlocked(state)), feedtable.Of(m.Warehouse.Databases, feed).Under(state.Schema)
	afresh := state.Schema == nil
	if c.Pending != nil && migrated {
		migration, err := m.Reader.Migration(ctx, feed, *state.Schema)
		if err != nil {
			return nil, err
		}
		c.use(tables.AsMigrated(*state.Schema, m.Reader.Secrets), nil)
		c.Lock.State.Schema, afresh = &migration.Schema, migration.Afresh
	}
	if afresh {
		schema, snapshot := feedtable.Afresh(feed, state)
		snapshot.Rollups = nil
		c.use(tables.AsEmpty(), nil)
		c.Lock.State.Schema, c.Lock.State.Snapshot = &schema, snapshot
	}
	return c, nil
}

type dryRun struct {
	// prefix begins the names of its tables, and names its lock and its folder.
	prefix string
	// lastAttempt is far above any real one, so that no running load's rows pass for its own.
	lastAttempt uint32
}

// number does for a batch what the ledger would.
func (d *dryRun) number(batch *control.Batch) uint32 {
	d.lastAttempt++
	batch.Attempt, batch.StartedAt = d.lastAttempt, time.Now()
	for i, file := range batch.Files {
		file.Number = uint32(i)
	}
	return d.lastAttempt
}

// IsDryRun tells whether nothing of the work on the feed is to be kept.
func (c *Locked) IsDryRun() bool { return c.manager.dryRun != nil }

// DryRun gives work a Manager without locks, whose attempts write only scratch tables of their own, and cannot commit.
func (m *Manager) DryRun(ctx context.Context, feed *project.Feed, work func(*Manager) error) error {
	dry, prefix := m.WithoutLocks(), dryRunPrefix(feed)
	dry.dryRun = &dryRun{prefix: prefix, lastAttempt: 1 << 31}
	// The dry runs of one feed take turns, so that each can clear up after a killed one.
	return m.Control.Exclusively(ctx, []string{prefix}, func() error {
		if err := m.clearDryRun(ctx, prefix); err != nil {
			return err
		}
		err := work(dry)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		return errors.Join(err, m.clearDryRun(ctx, prefix))
	})
}

// SweepDryRun clears up after a killed dry run of the feed, unless another is under way.
func (m *Manager) SweepDryRun(ctx context.Context, feed *project.Feed) error {
	prefix := dryRunPrefix(feed)
	return m.Control.IfFree(ctx, prefix, func() error { return m.clearDryRun(ctx, prefix) })
}

// dryRunPrefix begins as no feed's name can.
func dryRunPrefix(feed *project.Feed) string {
	return fmt.Sprintf("_dry_%.4x@", sha256.Sum256([]byte(feed.Name)))
}

func (m *Manager) clearDryRun(ctx context.Context, prefix string) error {
	w := m.Warehouse
	names, err := w.Strings(ctx, fmt.Sprintf("SELECT name FROM system.tables WHERE database = %s AND startsWith(name, %s)", warehouse.Text(w.STG), warehouse.Text(prefix)))
	for i := 0; i < len(names) && err == nil; i++ {
		err = w.Exec(ctx, warehouse.Drop(warehouse.Table{Database: w.STG, Name: names[i]}))
	}
	return errors.Join(err, os.RemoveAll(filepath.Join(m.Reader.Project.Dir, stores.Folder, prefix)))
}

// workFolder has the files that are fetched or unpacked for a batch.
func (m *Manager) workFolder() string {
	if m.dryRun != nil {
		return filepath.Join(m.Reader.Project.Dir, stores.Folder, m.dryRun.prefix)
	}
	return filepath.Join(m.Reader.Project.Dir, stores.Folder)
}
