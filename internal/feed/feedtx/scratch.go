package feedtx

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Scratch names a table that lives as long as an attempt. Attempt 0 is for work that is no attempt's.
// A dry run's tables are apart from any load's, and in STG, which no backup reads.
func (c *Locked) Scratch(database string, attempt uint32, part string) warehouse.Table {
	if dry := c.manager.dryRun; dry != nil {
		return warehouse.Table{Database: c.Warehouse.STG, Name: fmt.Sprintf("%s%d@%s", dry.prefix, attempt, part)}
	}
	return warehouse.Table{Database: database, Name: feedtable.ScratchName(c.Feed, attempt, part)}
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
	return c.Warehouse.CreateLike(ctx, staged, target, "allow_nullable_key = 1, "+feedtable.Durable+", "+feedtable.Unmerged)
}

// Sweep drops the scratch tables. Without the lock, it leaves them to whoever has that.
func (c *Locked) Sweep(ctx context.Context) error {
	if c.manager.unlocked {
		return nil
	}
	existing, err := c.Reader.Catalogue(ctx, c.Feed)
	if err != nil {
		return err
	}
	return c.dropScratch(ctx, existing)
}

var scratchPattern = regexp.MustCompile(`@\d+@`)

// dropScratch spares only what held batches need.
func (c *Locked) dropScratch(ctx context.Context, existing feedtable.Catalogue) error {
	held, err := c.HeldBatches(ctx)
	if err != nil {
		return err
	}
	for table := range existing {
		needed := slices.ContainsFunc(held, func(b *control.Batch) bool {
			return slices.ContainsFunc([]string{feedtable.PartODS, feedtable.PartRejects, feedtable.PartDeletes}, func(part string) bool {
				return table.Name == feedtable.ScratchName(c.Feed, b.Attempt, part)
			})
		})
		if scratchPattern.MatchString(table.Name) && !needed {
			if err := c.Warehouse.Exec(ctx, warehouse.Drop(table)); err != nil {
				return err
			}
		}
	}
	return nil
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
