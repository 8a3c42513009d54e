package layers

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Reprocess takes the rows and the open rejects of some days, both ends included, through the
// feed's present definition and dictionaries, as one batch. A file that has rows in those days and
// a kept copy is read again whole, apart from the lines that a person has corrected or dismissed.
func (l *Loader) Reprocess(ctx context.Context, feed *project.Feed, from, to time.Time) ([]*control.Batch, error) {
	if feed.Dictionary {
		return nil, project.UsageError(fmt.Sprintf("%s is a dictionary, which `decant run` reads again whenever its definition changes", feed.Name))
	}
	within := func(time string) string { return withinDays(time, from, to) }
	return l.afterDictionaries(ctx, feed, func(ctx context.Context, c *custody) ([]*control.Batch, error) {
		if err := c.refuseArchived(between(from, to)); err != nil {
			return nil, err
		}
		rows := c.liveRows(c.snapshot(), c.storedColumns()) + " AND " + within(c.time())
		dated := within(fmt.Sprintf("toTimeZone(ifNull(row_time, loaded_at), %s)", warehouse.Text(feed.Zone.String())))
		heirs, err := c.heirsOf(ctx, fmt.Sprintf("SELECT _attempt, _file FROM (%s) UNION ALL SELECT _attempt, _file FROM (%s AND %s)",
			rows, c.openRejects(c.snapshot()), dated))
		if err != nil {
			return nil, err
		}
		r := recycling{kind: control.KindReprocess}
		defer func() { _ = os.RemoveAll(c.thawed()) }()
		others, err := c.reread(ctx, heirs, &r)
		if err != nil {
			return nil, err
		}
		mine := " AND " + among("_attempt", "_file", others)
		if column := stepOnMasked(feed); column != "" {
			if count, err := c.warehouse.Count(ctx, "("+rows+mine+")"); err != nil {
				return nil, err
			} else if count > 0 && len(r.files) == 0 {
				return nil, fmt.Errorf("a step of %s reads %s, which DW has only masked; undo the batches and load their files again, "+
					"and set `keep_input: true` for those to come", feed.Name, column)
			} else if count > 0 {
				c.notify(feed, "%d row(s) stay as they are: they are not from a kept file, and DW has %s only masked", count, column)
			}
			rows += " AND 0"
		}
		r.rows = c.rowsToRecycle(rows+mine, nil) + " UNION ALL " + c.rejectsToRecycle(c.retriable()+" AND "+dated+mine, nil)
		return c.recycle(ctx, r)
	})
}

func withinDays(value string, first, last time.Time) string {
	return fmt.Sprintf("toDate32(%s) BETWEEN toDate32('%s') AND toDate32('%s')", value, first.Format(time.DateOnly), last.Format(time.DateOnly))
}

// reread adds an input for each origin of these heirs that has a kept copy. It returns the places that no such copy covers.
func (c *custody) reread(ctx context.Context, heirs []*control.File, r *recycling) (others []control.Place, err error) {
	// Of a withdrawn file, DW has only the rows that others repeated.
	withdrawn, err := c.control.WithdrawnFiles(ctx, c.feed.Name)
	if err != nil {
		return nil, err
	}
	for _, heir := range heirs {
		lineage := heir.Lineage
		if lineage.ByHand || !c.hasKept(heir) || slices.Contains(withdrawn, lineage.Origin) {
			others = append(others, lineage.Parent)
		} else if !slices.ContainsFunc(r.files, func(file *control.File) bool { return file.Lineage.Origin == lineage.Origin }) {
			path, err := c.thaw(ctx, heir)
			if err != nil {
				return nil, err
			}
			lineage.Parent, lineage.Reread = lineage.Origin, true
			r.files, r.inputs = append(r.files, heir), append(r.inputs, ingest.Input{Name: heir.Name, Path: path})
		}
	}
	return others, nil
}
