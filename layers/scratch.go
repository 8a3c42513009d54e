package layers

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// scratchName names a table that lives as long as one attempt, or as long as its batch is held.
func scratchName(feed *project.Feed, attempt uint32, part string) string {
	return fmt.Sprintf("%s@%d@%s", feed.Name, attempt, part)
}

// inODS names a scratch table of ODS_TMP. Attempt 0 is for work that is no attempt's.
func (l *Loader) inODS(feed *project.Feed, attempt uint32, part string) warehouse.Table {
	return warehouse.Table{Database: l.warehouse.ODS, Name: scratchName(feed, attempt, part)}
}

// inSTG names a scratch table for work that is no attempt's.
func (c *custody) inSTG(part string) warehouse.Table {
	return warehouse.Table{Database: c.warehouse.STG, Name: scratchName(c.feed, 0, part)}
}

func (c *custody) sweep(ctx context.Context) error {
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
