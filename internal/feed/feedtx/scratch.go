package feedtx

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Scratch names a table that lives as long as an attempt. Attempt 0 is for work that is no attempt's.
// A dry run's tables are apart from any load's, and in STG, which no backup reads.
func (c *Locked) Scratch(database string, attempt uint32, part string) warehouse.Table {
	if dry := c.manager.dryRun; dry != nil {
		return warehouse.Table{Database: c.Warehouse.STG, Name: fmt.Sprintf("%s%d@%s", dry.prefix, attempt, part)}
	}
	table := warehouse.Table{Database: database, Name: feedtable.ScratchName(c.Feed, attempt, part)}
	c.named.Store(table, nil)
	return table
}

// Scratch names one of the attempt's own tables.
func (tx *Tx) Scratch(database, part string) warehouse.Table {
	return tx.Locked.Scratch(database, tx.Number, part)
}

// Kept names a table of ODS_TMP that a held batch keeps, under the number that first read it.
func (tx *Tx) Kept(part string) warehouse.Table {
	return tx.Locked.Scratch(tx.Warehouse.ODS, tx.Batch.Attempt, part)
}

// CreateLike makes a staged table whose parts can be attached to target.
func (c *Locked) CreateLike(ctx context.Context, staged, target warehouse.Table) error {
	return c.Warehouse.CreateLike(ctx, staged, target, "allow_nullable_key = 1, "+warehouse.SmallBuffers+feedtable.Durable+", "+feedtable.Unmerged)
}

// Sweep drops the scratch tables. Without the lock, it leaves them to whoever has that.
func (c *Locked) Sweep(ctx context.Context) error {
	if c.manager.unlocked {
		return nil
	}
	if err := c.list(ctx); err != nil {
		return err
	}
	return c.dropScratch(ctx)
}

var scratchPattern = regexp.MustCompile(`@\d+@`)

// dropScratch drops those that were listed or named, and spares only what held batches need.
func (c *Locked) dropScratch(ctx context.Context) error {
	for named := range c.named.Range {
		if table, ok := named.(warehouse.Table); ok {
			c.existing[table] = ""
		}
	}
	c.named.Clear()
	scratch := slices.DeleteFunc(slices.Collect(maps.Keys(c.existing)), func(table warehouse.Table) bool { return !scratchPattern.MatchString(table.Name) })
	if len(scratch) == 0 || c.manager.unlocked {
		return nil
	}
	held, err := c.HeldBatches(ctx)
	for _, batch := range held {
		for _, part := range []string{feedtable.PartODS, feedtable.PartRejects, feedtable.PartDeletes} {
			scratch = slices.DeleteFunc(scratch, func(table warehouse.Table) bool { return table == c.Tables.Held(batch, part) })
		}
	}
	if err != nil || len(scratch) == 0 {
		return err
	}
	for _, table := range scratch {
		delete(c.existing, table)
	}
	return c.Warehouse.Exec(ctx, warehouse.Drop(scratch...))
}

// KeptFolder has the encrypted copies of a feed's files, each named by its content.
func (c *Locked) KeptFolder() string {
	return filepath.Join(c.Reader.Project.Dir, stores.Folder, "input", c.Feed.Name)
}

// UnsealedFolder has clear copies of those while a batch reads them.
func (c *Locked) UnsealedFolder() string {
	return filepath.Join(c.manager.workFolder(), "input", c.Feed.Name, "thawed")
}

// DownloadFolder has the files that were fetched from a server.
func (c *Locked) DownloadFolder() string {
	return filepath.Join(c.manager.workFolder(), "downloads", c.Feed.Name)
}
