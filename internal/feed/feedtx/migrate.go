package feedtx

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// makeTables makes those of a new feed. Those that do not fit the feed's file are left as they are, unless it is told to migrate them.
// A model's are replaced only by a build that has passed its gate.
func (c *Locked) makeTables(ctx context.Context, existing feedtable.Catalogue, migrate bool) error {
	made, err := c.Reader.HasTables(ctx, c.Tables, c.Lock.State, existing)
	outdated := c.Pending != nil
	if err != nil || made && outdated && (!migrate || c.Pending.Model != nil) {
		return err
	}
	c.use(feedtable.Of(c.Warehouse.Databases, cmp.Or(c.Pending, c.Feed)), nil)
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

// migrate makes the feed's tables fit its file. Each statement can be repeated, and the schema is saved last.
func (c *Locked) migrate(ctx context.Context, existing feedtable.Catalogue) error {
	m, err := c.Reader.Migration(ctx, c.Feed, *c.Lock.State.Schema)
	if masked := feedtable.NewlyMasked(c.Feed, *c.Lock.State.Schema); err == nil && masked != nil {
		err = c.Lock.RedactRevisions(ctx, masked, feedtable.KeyIsMasked(c.Feed))
	}
	if err != nil {
		return err
	} else if m.Afresh {
		return c.startAfresh(ctx)
	}
	for _, field := range m.Added {
		if err := c.Warehouse.AddColumn(ctx, c.Tables.Rows, feedtable.StoredColumn(&field, c.Feed.Zone)); err != nil {
			return err
		}
	}
	if m.Rebuild {
		if err := c.rebuild(ctx, m, existing[c.Tables.Rows]); err != nil {
			return fmt.Errorf("rebuild %s: %w", c.Tables.Rows, err)
		}
	}
	snapshot := c.Snapshot()
	if feedtable.KeyIsMasked(c.Feed) {
		snapshot.HighWater = nil
	}
	return c.Lock.SaveSchema(ctx, m.Schema, snapshot)
}

// startAfresh makes empty tables. The ledger disowns the old ones first, so an interruption ends here again.
func (c *Locked) startAfresh(ctx context.Context) error {
	schema, snapshot := feedtable.Afresh(c.Feed, c.Lock.State)
	if old := c.Lock.State.Schema; old != nil {
		old.Since = schema.Since
		if err := c.Lock.SaveSchema(ctx, *old, snapshot); err != nil {
			return err
		}
	}
	tables := feedtable.DefinitionsOf(schema, c.Feed.Zone)
	err := c.Warehouse.Exec(ctx, warehouse.Drop(c.Tables.Rows), warehouse.Drop(c.Tables.Keys, c.Tables.Tombstones, c.Tables.Claims),
		feedtable.Create(c.Tables.Keys, tables.Keys), feedtable.Create(c.Tables.Tombstones, tables.Tombstones), feedtable.Create(c.Tables.Rows, tables.Rows))
	if err != nil {
		return err
	}
	return c.Lock.SaveSchema(ctx, schema, snapshot)
}

// rebuild copies the rows into a table of the new schema, and swaps the two once the copy is verified.
func (c *Locked) rebuild(ctx context.Context, m feedtable.Migration, comment string) error {
	c.Notify("schema.rebuilding")
	// The table's comment tells a second try that the rows were already masked.
	done := fmt.Sprint("masked ", m.Masked)
	values := warehouse.List(c.Feed.Fields, func(field *project.Field) string {
		if slices.Contains(m.Masked, field.Name) && !strings.HasSuffix(comment, done) {
			return c.Reader.Secrets.Masked(field)
		}
		return warehouse.Name(field.Name)
	})
	if c.Feed.Time == "" {
		values += ", " + feedtable.LoadedAt
	}
	return c.remake(ctx, c.Tables.Rows, feedtable.DefinitionsOf(m.Schema, c.Feed.Zone).Rows, done, c.Tables.StoredColumns(), values+", _attempt, _file, _row")
}

// remake fills some columns of a new table with values of an old one's rows, and swaps the two once the copy is verified.
func (c *Locked) remake(ctx context.Context, table warehouse.Table, definition, comment, columns, values string) error {
	next := warehouse.Table{Database: table.Database, Name: feedtable.ScratchName(c.Feed, 0, "rebuilt")}
	err := c.Warehouse.Exec(ctx, warehouse.Drop(next))
	if err == nil && c.sharded() {
		err = c.Warehouse.CreateSharded(ctx, next, c.Feed.Name, definition, c.shardingKey(table), comment)
	} else if err == nil {
		err = c.Warehouse.Exec(ctx, feedtable.Create(next, definition+" COMMENT "+warehouse.Text(comment)))
	}
	if err == nil {
		err = c.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s", next, columns, values, table))
	}
	if err == nil {
		err = c.Verify(ctx, Attachment{From: table, To: next, Where: "1", Identity: "_attempt, _row"})
	}
	if err == nil {
		err = c.Warehouse.Exec(ctx, fmt.Sprintf("EXCHANGE TABLES %s AND %s", table, next), warehouse.Drop(next))
	}
	if err != nil {
		return err
	}
	return c.Warehouse.DropOrphans(ctx, c.Feed.Name)
}

// useMaskKey comes before the feed stores a hash, or its tables forget that they had some.
func (c *Locked) useMaskKey(ctx context.Context) error {
	switch {
	case !c.Feed.Hashes() && !c.Lock.State.Schema.Hashes():
		return nil
	case c.Reader.Secrets.MaskKeyMissing != nil:
		return message.Error("mask.needs_head_office_key", "cause", c.Reader.Secrets.MaskKeyMissing)
	case c.manager.unlocked:
		return nil
	}
	return c.Control.UseMaskKey(ctx, c.Reader.Secrets.MaskKey)
}

// ApplyMasks migrates a feed if its file masks a column that DW has in clear, so that no clear value goes on to the archive.
func (m *Manager) ApplyMasks(ctx context.Context, feed *project.Feed) error {
	state, err := m.Control.Feed(ctx, feed.Name)
	if err != nil || m.unlocked || state.Schema == nil || feedtable.NewlyMasked(feed, *state.Schema) == nil {
		return err
	}
	return m.WithMigrated(ctx, feed, func(context.Context, *Locked) error { return nil })
}
