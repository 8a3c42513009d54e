package feedtx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A rebuild fills new tables beside the feed's. Its commit points readers at those. The lasting tables are
// then made anew from their parts, which the next holder of the lock does again if it was cut short.

// partRejectKeys has the key's hash and the time that each earlier reject has after a rebuild.
const partRejectKeys = "reject-keys"

// Rebuild runs work in an attempt whose Feed is the pending one, while its Tables still have the stored columns.
func (c *Locked) Rebuild(ctx context.Context, batch *control.Batch, work func(*Tx) error) error {
	c.use(feedtable.Of(c.Warehouse.Databases, c.Pending), nil)
	if err := c.useMaskKey(ctx); err != nil {
		return err
	}
	batch.FeedVersion = c.Feed.Version()
	return c.Transact(ctx, batch, work)
}

// Next names the table that is to take a lasting one's place. It lies in DW, where a backup finds it.
func (tx *Tx) Next(lasting warehouse.Table) warehouse.Table {
	return tx.Scratch(tx.Warehouse.DW, feedtable.PartNext+strings.TrimPrefix(lasting.Name, tx.Feed.Name))
}

// StageRejectKeys takes a query for the _attempt and _row of earlier rejects, with their new _key and row_time.
func (tx *Tx) StageRejectKeys(ctx context.Context, query string) error {
	table := tx.Scratch(tx.Warehouse.DW, partRejectKeys)
	return tx.Warehouse.Exec(ctx, feedtable.Create(table, rejectKeyColumns+" ENGINE = MergeTree ORDER BY tuple() SETTINGS "+feedtable.Durable),
		fmt.Sprintf("INSERT INTO %s %s", table, query))
}

const rejectKeyColumns = "(_attempt UInt32, _row UInt64, _key UInt128, row_time Nullable(DateTime64(6, 'UTC')))"

// CommitRebuild publishes the Next tables under a schema, and leaves the feed recovered. The batches before it become final.
func (tx *Tx) CommitRebuild(ctx context.Context, schema control.Schema) error {
	c, have := tx.Locked, *tx.Locked.Lock.State.Schema
	schema.Rebuild.Attempt, schema.Rebuild.Staged = tx.Number, true
	// Months that are restored have their rows in the new tables, and go to the archive anew.
	s := &tx.After
	s.Freed, s.Archived, s.Rollups, s.Removals = s.Freed && s.Tombstones, nil, nil, s.Removals+1
	if err := tx.Step(ctx, "attach", tx.attach); err != nil {
		return err
	}
	if err := tx.Step(ctx, "verify", tx.verify); err != nil {
		return err
	}
	err := tx.Step(ctx, "commit", func(ctx context.Context) (err error) {
		commit := control.Commit{Attempt: tx.Number, Batch: tx.Batch, Snapshot: tx.After, Rebuilt: &control.Rebuilt{Schema: schema}}
		if commit.Days, commit.Rebuilt.Thinned, err = tx.rebuiltDays(ctx, have); err != nil {
			return err
		}
		if masked := feedtable.NewlyMasked(tx.Feed, have); masked != nil {
			if err := c.Lock.RedactRevisions(ctx, masked, feedtable.KeyIsMasked(tx.Feed)); err != nil {
				return err
			}
		}
		return c.Lock.Commit(ctx, commit)
	})
	if err != nil {
		return err
	}
	return c.recover(context.WithoutCancel(ctx), true)
}

// rebuiltDays lists the days that have rows before or after, and the attempts that lose some.
func (tx *Tx) rebuiltDays(ctx context.Context, have control.Schema) (days []time.Time, thinned []uint32, err error) {
	old, next := feedtable.Of(tx.Warehouse.Databases, feedtable.StoredFeed(tx.Feed, have)), tx.Next(tx.Tables.Rows)
	change := Change{Feed: tx.Feed, Added: next.String(), Removed: fmt.Sprintf("(SELECT _old_day AS %s FROM (%s))",
		tx.Tables.Time(), old.LiveRows(tx.Before, fmt.Sprintf("toDate32(%s) AS _old_day", old.Time())))}
	changed, err := change.Days(ctx, tx.Warehouse)
	if err != nil {
		return nil, nil, err
	}
	for _, day := range changed {
		days = append(days, day.Day)
	}
	err = tx.Warehouse.One(ctx, fmt.Sprintf(`SELECT groupArray(_attempt) FROM (SELECT _attempt FROM (
		SELECT _attempt, 1 AS _sign FROM %s UNION ALL SELECT _attempt, -1 FROM %s) GROUP BY _attempt HAVING sum(_sign) > 0)`, old.Rows, next), &thinned)
	return days, thinned, err
}

// finishRebuild puts the tables of a committed rebuild in place. Each step can be repeated, and readers have the new rows throughout.
func (c *Locked) finishRebuild(ctx context.Context) error {
	if s := c.Lock.State.Schema; s == nil || !s.Rebuild.Staged {
		return nil
	}
	staged, done := *c.Lock.State.Schema, *c.Lock.State.Schema
	done.Rebuild.Staged = false
	existing, err := c.Reader.Catalogue(ctx, c.Feed)
	show := func(schema control.Schema) error {
		view, _ := c.Tables.ViewOf(schema, c.Snapshot())
		return c.Warehouse.Exec(ctx, view)
	}
	step := func(name string, run func() error) {
		if err == nil {
			c.Options.BeforeStep(name)
			c.Options.Progress.Step(name)
			err = run()
		}
	}
	step("show", func() error { return show(staged) })
	for _, table := range slices.SortedFunc(maps.Keys(existing), func(a, b warehouse.Table) int { return cmp.Compare(a.Name, b.Name) }) {
		if suffix, isNext := strings.CutPrefix(table.Name, feedtable.ScratchName(c.Feed, staged.Rebuild.Attempt, feedtable.PartNext)); isNext {
			lasting := warehouse.Table{Database: table.Database, Name: c.Feed.Name + suffix}
			step("drop "+lasting.Name, func() error { return c.Warehouse.Exec(ctx, warehouse.Drop(lasting)) })
			step("link "+lasting.Name, func() error { return c.link(ctx, table, lasting) })
		}
	}
	step("rekey rejects", func() error { return c.rekeyRejects(ctx, staged.Rebuild.Attempt, existing) })
	step("end held batches", func() error { return c.supersedeHeld(ctx) })
	step("show lasting tables", func() error { return errors.Join(show(done), c.Warehouse.DropOrphans(ctx, c.Feed.Name)) })
	step("end rebuild", func() error { return c.Lock.SaveSchema(ctx, done, c.Snapshot()) })
	step("sweep", func() error {
		c.use(feedtable.AsStored(c.Warehouse.Databases, cmp.Or(c.Pending, c.Feed), &done))
		return c.Sweep(ctx)
	})
	return err
}

// link makes a table of another's parts. If its rows belong on the shards, the recovery moves them there next.
func (c *Locked) link(ctx context.Context, from, to warehouse.Table) error {
	if err := c.Warehouse.Exec(ctx, fmt.Sprintf("CREATE TABLE %s AS %s", to, from)); err != nil {
		return err
	}
	if err := c.Warehouse.Attach(ctx, from, to); err != nil {
		return err
	}
	return c.Verify(ctx, Attachment{From: from, To: to, Where: "1", Identity: "toString(tuple(*))"})
}

// rekeyRejects changes ODS_ERR in place, since all feeds share its table.
func (c *Locked) rekeyRejects(ctx context.Context, attempt uint32, existing feedtable.Catalogue) error {
	staged, join := c.Scratch(c.Warehouse.DW, attempt, partRejectKeys), c.Scratch(c.Warehouse.STG, attempt, partRejectKeys)
	if _, found := existing[staged]; !found {
		return nil
	}
	get := func(column string) string {
		return fmt.Sprintf("joinGet(%s, '%s', _attempt, _row)", warehouse.Text(join.Database+"."+join.Name), column)
	}
	// A killed try may have left its mutation running, so the table is filled again and never replaced.
	return c.Warehouse.Exec(ctx, feedtable.Create(join, rejectKeyColumns+" ENGINE = Join(ANY, LEFT, _attempt, _row) SETTINGS join_use_nulls = 0"),
		fmt.Sprintf("INSERT INTO %s SELECT * FROM %s", join, staged),
		fmt.Sprintf("ALTER TABLE %s UPDATE _key = %s, row_time = %s WHERE %s AND _attempt < %d SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1",
			c.Tables.Rejects, get("_key"), get("row_time"), c.Tables.Ours(), attempt))
}

// supersedeHeld ends the batches that were read by the old definition. The next run takes their input again.
func (c *Locked) supersedeHeld(ctx context.Context) error {
	held, err := c.HeldBatches(ctx)
	for i := 0; i < len(held) && err == nil; i++ {
		c.Notify("rebuild.held_ended", "batch", held[i].ID)
		err = c.Lock.Discard(ctx, held[i].ID, control.Superseded, message.Text("rebuild.held_reason"))
	}
	return err
}
