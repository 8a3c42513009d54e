package layers

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// scratchName names a table that lives as long as one attempt, or as long as its batch is held.
func scratchName(feed *project.Feed, attempt uint32, part string) string {
	return fmt.Sprintf("%s@%d@%s", feed.Name, attempt, part)
}

// scratchTable keeps a dry run's tables apart from any load's, and in STG, which no backup reads.
func (l *Loader) scratchTable(database string, feed *project.Feed, attempt uint32, part string) warehouse.Table {
	if l.rehearsal != nil {
		return warehouse.Table{Database: l.warehouse.STG, Name: fmt.Sprintf("%s%d@%s", l.rehearsal.prefix, attempt, part)}
	}
	return warehouse.Table{Database: database, Name: scratchName(feed, attempt, part)}
}

// inODS names a scratch table of ODS_TMP. Attempt 0 is for work that is no attempt's.
func (l *Loader) inODS(feed *project.Feed, attempt uint32, part string) warehouse.Table {
	return l.scratchTable(l.warehouse.ODS, feed, attempt, part)
}

// inSTG names a scratch table for work that is no attempt's.
func (c *custody) inSTG(part string) warehouse.Table {
	return c.scratchTable(c.warehouse.STG, c.feed, 0, part)
}

// sweep leaves the tables to whoever has the lock.
func (c *custody) sweep(ctx context.Context) error {
	if c.unlocked {
		return nil
	}
	existing, err := c.catalogue(ctx, c.feed)
	if err != nil {
		return err
	}
	return c.dropScratch(ctx, existing)
}

var scratchPattern = regexp.MustCompile(`@\d+@`)

// dropScratch spares only what held batches need.
func (c *custody) dropScratch(ctx context.Context, existing catalogue) error {
	held, err := c.heldBatches(ctx)
	if err != nil {
		return err
	}
	for table := range existing {
		needed := slices.ContainsFunc(held, func(b *control.Batch) bool {
			return slices.ContainsFunc([]string{partODS, partRejects, partDeletes}, func(part string) bool {
				return table.Name == scratchName(c.feed, b.Attempt, part)
			})
		})
		if scratchPattern.MatchString(table.Name) && !needed {
			if err := c.warehouse.Exec(ctx, warehouse.Drop(table)); err != nil {
				return err
			}
		}
	}
	return nil
}
