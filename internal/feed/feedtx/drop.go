package feedtx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Drop removes all that the stores have of a feed that the project no longer has. The ledger forgets it in one
// transaction. Whoever next takes the lock of that name removes what is then left in ClickHouse.
func (m *Manager) Drop(ctx context.Context, name string) error {
	lock, err := m.Control.LockFeed(ctx, name, func() { m.Options.Notify(message.Text("load.waiting_for_lock", "feed", name)) })
	if err != nil {
		return fmt.Errorf("lock feed %q: %w", name, err)
	}
	defer lock.Unlock(ctx)
	m.Options.BeforeStep("forget")
	if err := lock.Forget(ctx); err != nil {
		return err
	}
	c := m.locked(&project.Feed{Name: name, Zone: m.Reader.Project.Zone}, lock)
	ctx = warehouse.Tagged(ctx, c.tag())
	if err := c.Warehouse.Kill(ctx, c.tag()); err != nil {
		return err
	}
	return errors.Join(c.finishDrop(ctx), m.SweepDryRun(ctx, c.Feed))
}

// finishDrop removes what a forgotten feed has in ClickHouse and on disk. Views go first, so that none outlives its tables.
func (c *Locked) finishDrop(ctx context.Context) error {
	if !c.Snapshot().Dropping {
		return nil
	}
	// A feed with no more than a name has no KPIs, so all their views go.
	if err := c.list(ctx); err != nil {
		return err
	}
	for _, participant := range c.Options.Participants {
		if err := participant.Show(ctx, &project.Feed{Name: c.Feed.Name}, control.Snapshot{}, c.existing); err != nil {
			return err
		}
	}
	// This also waits for the mutation of a killed rebuild, which reads one of the tables.
	c.Options.BeforeStep("erase rejects")
	for _, shared := range []warehouse.Table{c.Tables.Rejects, c.Tables.Closures, c.Tables.Traces} {
		if err := c.Warehouse.Erase(ctx, shared, c.Tables.Ours()); err != nil {
			return err
		}
	}
	existing, err := c.Reader.Catalogue(ctx, c.Feed)
	if err != nil {
		return err
	}
	for _, table := range slices.SortedFunc(maps.Keys(existing), func(a, b warehouse.Table) int { return cmp.Compare(a.String(), b.String()) }) {
		// A feed may have the name of a table that all feeds share.
		if table.Database == c.Warehouse.ODS && table.Name == c.Feed.Name {
			continue
		}
		c.Options.BeforeStep("drop " + table.Name)
		if err := c.Warehouse.Exec(ctx, warehouse.Drop(table)); err != nil {
			return err
		}
	}
	if err := errors.Join(c.Warehouse.DropOrphans(ctx, c.Feed.Name), os.RemoveAll(c.KeptFolder()), os.RemoveAll(c.replacedFolder()), os.RemoveAll(c.DownloadFolder())); err != nil {
		return err
	}
	c.Options.BeforeStep("end drop")
	return c.Lock.Dropped(ctx)
}
