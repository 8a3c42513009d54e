package layers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// hasTables is false for a feed whose tables are still to be made. It fails if the two stores disagree about them.
func (c *custody) hasTables(ctx context.Context, existing catalogue) (bool, error) {
	have := c.lock.State.Shape
	comment, found := existing[c.rows]
	switch {
	case warehouse.IsSpread(comment) && !c.warehouse.Sharded():
		return false, errors.New("its rows are spread over a cluster; add ?cluster=NAME to DECANT_CLICKHOUSE_URL")
	case have == nil && found:
		rows, err := c.warehouse.Count(ctx, c.rows.String())
		if err == nil && rows > 0 {
			err = fmt.Errorf("ClickHouse has rows in %s that this PostgreSQL has no record of; the two stores do not belong together", c.rows)
		}
		return false, err
	case have != nil && !found && c.snapshot().Mark > have.Since:
		return false, fmt.Errorf("PostgreSQL records rows in %s, and this ClickHouse has no such table; the two stores do not belong together", c.rows)
	}
	return found, nil
}

// makeTables makes those of a new feed. Those that do not fit the feed's file are left as they are, unless it is told to migrate them.
func (c *custody) makeTables(ctx context.Context, existing catalogue, migrate bool) error {
	made, err := c.hasTables(ctx, existing)
	outdated := c.pending != nil
	if err != nil || made && outdated && !migrate {
		return err
	}
	c.tables, c.pending = tablesOf(c.warehouse.Databases, cmp.Or(c.pending, c.feed)), nil
	switch err := c.useMaskKey(ctx); {
	case err != nil:
		return err
	case !made:
		return c.startAfresh(ctx)
	case outdated:
		return c.migrate(ctx, existing)
	}
	return nil
}

// migrate makes the feed's tables fit its file. Each statement can be repeated, and the shape is saved last.
func (c *custody) migrate(ctx context.Context, existing catalogue) error {
	r, afresh, err := c.wayToShape(ctx, c.feed, *c.lock.State.Shape)
	if masked := newlyMasked(c.feed, *c.lock.State.Shape); err == nil && masked != nil {
		err = c.lock.RedactRevisions(ctx, masked, keyIsMasked(c.feed))
	}
	if err != nil {
		return err
	} else if afresh {
		return c.startAfresh(ctx)
	}
	for _, field := range r.added {
		if err := c.warehouse.AddColumn(ctx, c.rows, storedColumn(&field, c.feed.Zone)); err != nil {
			return err
		}
	}
	if r.rebuild {
		if err := c.rebuild(ctx, r, existing[c.rows]); err != nil {
			return fmt.Errorf("rebuild %s: %w", c.rows, err)
		}
	}
	snapshot := c.snapshot()
	if keyIsMasked(c.feed) {
		snapshot.Ceilings = nil
	}
	return c.lock.SaveShape(ctx, r.shape, snapshot)
}

// wayToShape is reshape, but starts afresh where that would refuse and nothing is at stake:
// a dictionary is read whole again, and a feed may have nothing published.
func (l *Loader) wayToShape(ctx context.Context, feed *project.Feed, have control.Shape) (r reshaping, afresh bool, err error) {
	if err := l.refuseClearCopies(ctx, feed, have); err != nil {
		return r, false, err
	}
	r, refusal := reshape(feed, have)
	if refusal == nil || feed.Dictionary {
		return r, refusal != nil, nil
	}
	published, err := l.control.Batches(ctx, control.BatchFilter{Feed: feed.Name, Status: control.Published, After: have.Since, Last: 1})
	if err != nil || len(published) == 0 {
		return r, err == nil, err
	}
	return r, false, refusal
}

// afresh is the state of a feed whose tables are made anew.
func afresh(feed *project.Feed, state control.FeedState) (control.Shape, control.Snapshot) {
	shape, snapshot := shapeOf(feed), state.Snapshot
	shape.Since = state.LastAttempt
	snapshot.Tombstones, snapshot.Freed, snapshot.Position, snapshot.Ceilings = false, false, "", nil
	if state.Shape != nil {
		snapshot.Floor = shape.Since + 1
	}
	return shape, snapshot
}

// startAfresh makes empty tables. The ledger disowns the old ones first, so an interruption ends here again.
func (c *custody) startAfresh(ctx context.Context) error {
	shape, snapshot := afresh(c.feed, c.lock.State)
	if old := c.lock.State.Shape; old != nil {
		old.Since = shape.Since
		if err := c.lock.SaveShape(ctx, *old, snapshot); err != nil {
			return err
		}
	}
	tables := definitionsOf(shape, c.feed.Zone)
	err := c.warehouse.Exec(ctx, warehouse.Drop(c.rows), warehouse.Drop(c.keys), warehouse.Drop(c.tombstones),
		create(c.keys, tables.keys), create(c.tombstones, tables.tombstones), create(c.rows, tables.rows))
	if err != nil {
		return err
	}
	return c.lock.SaveShape(ctx, shape, snapshot)
}

// rebuild copies the rows into a table of the new shape, and swaps the two once the copy is verified.
func (c *custody) rebuild(ctx context.Context, r reshaping, comment string) error {
	c.notify(c.feed, "rebuilding its table for the changed definition")
	// The table's comment tells a second try that the rows were already masked.
	done := fmt.Sprint("masked ", r.masked)
	values := joinEach(c.feed.Fields, func(field *project.Field) string {
		if slices.Contains(r.masked, field.Name) && !strings.HasSuffix(comment, done) {
			return c.masked(field)
		}
		return warehouse.Name(field.Name)
	})
	if c.feed.Time == "" {
		values += ", " + loadedAt
	}
	return c.remake(ctx, c.rows, definitionsOf(r.shape, c.feed.Zone).rows, done, c.storedColumns(), values+", _attempt, _file, _row")
}

// remake fills some columns of a new table with values of an old one's rows, and swaps the two once the copy is verified.
func (c *custody) remake(ctx context.Context, table warehouse.Table, definition, comment, columns, values string) error {
	next := warehouse.Table{Database: table.Database, Name: scratchName(c.feed, 0, "rebuilt")}
	err := c.warehouse.Exec(ctx, warehouse.Drop(next))
	if err == nil && c.spreads() {
		err = c.warehouse.Spread(ctx, next, c.feed.Name, definition, c.shardingKey(table), comment)
	} else if err == nil {
		err = c.warehouse.Exec(ctx, create(next, definition+" COMMENT "+warehouse.Text(comment)))
	}
	if err == nil {
		err = c.warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s", next, columns, values, table))
	}
	if err == nil {
		err = c.verify(ctx, Attachment{From: table, To: next, Where: "1", Identity: "_attempt, _row"})
	}
	if err == nil {
		err = c.warehouse.Exec(ctx, fmt.Sprintf("EXCHANGE TABLES %s AND %s", table, next), warehouse.Drop(next))
	}
	if err != nil {
		return err
	}
	return c.warehouse.DropOrphans(ctx, c.feed.Name)
}

// pendingMasks lists the columns that the feed's file masks, and that DW still has in clear.
func (c *custody) pendingMasks() []string {
	if c.pending == nil {
		return nil
	}
	return newlyMasked(c.pending, *c.lock.State.Shape)
}

func newlyMasked(feed *project.Feed, have control.Shape) (names []string) {
	for _, old := range have.Fields {
		if field, err := feed.Field(old.Name); err == nil && field.Masked() && !old.Masked() {
			names = append(names, old.Name)
		}
	}
	return names
}

// refuseClearCopies refuses to mask a column while a feed has stored what its lookup took from that, since no migration would mask it there.
func (l *Loader) refuseClearCopies(ctx context.Context, feed *project.Feed, have control.Shape) error {
	masked := newlyMasked(feed, have)
	for _, other := range l.project.Feeds {
		for _, lookup := range other.Lookups {
			for _, take := range lookup.Take {
				if other.Dictionary || lookup.Name != feed.Name || !slices.Contains(masked, take.Theirs) {
					continue
				}
				state, err := l.control.Feed(ctx, other.Name)
				if err != nil {
					return err
				}
				if state.Snapshot.Mark > 0 && slices.ContainsFunc(state.Shape.Fields, func(field project.Field) bool { return field.Name == take.Ours }) {
					return &project.Error{At: other.At("lookups"), Message: fmt.Sprintf(
						"DW has %q in clear, as it was taken from %s, which now masks it; take it under a new name, agree with `allow_loss: [%[1]s]`, and reprocess", take.Ours, feed.Name)}
				}
			}
		}
	}
	return nil
}

// ApplyMasks migrates a feed if its file masks a column that DW has in clear, so that no clear value goes on to the archive.
func (l *Loader) ApplyMasks(ctx context.Context, feed *project.Feed) error {
	state, err := l.control.Feed(ctx, feed.Name)
	if err != nil || l.unlocked || l.custodyOf(feed, control.Unlocked(state)).pendingMasks() == nil {
		return err
	}
	return l.withMigrated(ctx, feed, func(context.Context, *custody) error { return nil })
}
