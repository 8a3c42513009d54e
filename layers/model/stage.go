package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// stage writes the query's rows, ends those that they replace, and counts both.
func (b *build) stage(ctx context.Context) (err error) {
	tx, t := b.tx, b.tx.Tables
	if b.anew {
		err = b.makeNextTables(ctx)
	} else {
		b.staged, err = tx.Stage(ctx, t.Rows)
	}
	if err != nil {
		return err
	}
	values := feedtable.FieldList(b.model)
	if b.model.Time == "" {
		values += ", " + feedtable.Instant(fmt.Sprint(tx.Batch.StartedAt.UnixMicro()), b.model.Zone)
	}
	err = tx.Warehouse.Exec(warehouse.With(ctx, warehouse.Settings{"max_insert_threads": "4"}), fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, %d, 0, rowNumberInAllBlocks() + 1 FROM %s",
		b.staged, t.StoredColumns(), values, tx.Number, b.inputs.rows(b.days, 0)))
	if err != nil {
		return err
	}
	ended, err := b.endOldRows(ctx)
	if err != nil {
		return err
	}
	return b.account(ctx, ended)
}

// makeNextTables makes those that take the lasting ones' place at the commit, so that the old rows stay until then.
func (b *build) makeNextTables(ctx context.Context) error {
	tx, t, d := b.tx, b.tx.Tables, feedtable.DefinitionsOf(feedtable.SchemaOf(b.model), b.model.Zone)
	b.staged = tx.Next(t.Rows)
	tx.Staged[t.Rows], tx.Before.Rollups, tx.After.Tombstones = b.staged, nil, false
	return tx.Warehouse.Exec(ctx, feedtable.Create(b.staged, d.Rows), feedtable.Create(tx.Next(t.Keys), d.Keys), feedtable.Create(tx.Next(t.Tombstones), d.Tombstones))
}

// endOldRows gives a query for how many it has ended.
func (b *build) endOldRows(ctx context.Context) (count string, err error) {
	tx, t := b.tx, b.tx.Tables
	if tx.Batch.Mode == project.Replace {
		old := feedtable.Of(tx.Warehouse.Databases, feedtable.StoredFeed(b.model, *b.locked.Lock.State.Schema))
		tx.Batch.FloorBefore, tx.After.Floor, tx.After.Tombstones = tx.Before.Floor, tx.Number, false
		return old.LiveRows(tx.Before, "count()"), nil
	}
	err = tx.StageFrom(ctx, t.Tombstones, t.LiveRows(tx.Before, fmt.Sprintf("%s, _attempt, _row, %d, 0", t.Time(), tx.Number))+" AND "+b.days.hold(t.Time()))
	return "SELECT count() FROM " + tx.Staged[t.Tombstones].String(), err
}

// account also takes the control totals, to which `kpi test` holds the stored rows.
func (b *build) account(ctx context.Context, ended string) error {
	exact := slices.DeleteFunc(slices.Clone(b.model.Fields), func(field *project.Field) bool { return !field.Type.Exact() })
	sums := warehouse.List(exact, func(field *project.Field) string {
		return fmt.Sprintf("toString(ifNull(sum(%s), 0))", field.Definition().WidenSQL(warehouse.Name(field.Name)))
	})
	var counts control.Counts
	var texts []string
	err := b.tx.Warehouse.One(ctx, fmt.Sprintf("SELECT toInt64(count()), toInt64(ifNull((%s), 0)), CAST([%s], 'Array(String)') FROM %s", ended, sums, b.staged),
		&counts.Read, &counts.Deleted, &texts)
	counts.Loaded = counts.Read
	file := b.tx.Batch.Files[0]
	b.tx.Batch.Counts, file.Counts, file.Details.Totals = counts, counts, map[string]decimal.Decimal{}
	for i := 0; i < len(texts) && err == nil; i++ {
		file.Details.Totals[exact[i].Name], err = decimal.NewFromString(texts[i])
	}
	b.tx.After.Tombstones = b.tx.After.Tombstones || b.tx.Batch.Mode != project.Replace && counts.Deleted > 0
	return err
}
