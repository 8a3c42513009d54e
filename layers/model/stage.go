package model

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"
	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// stage writes a parenthesised query's rows, ends those that they replace, and counts both by day.
func (b *build) stage(ctx context.Context, rows string) (err error) {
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
	insert := fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, %d, 0, rowNumberInAllBlocks() + 1 FROM %s", b.staged, t.StoredColumns(), values, tx.Number, rows)
	tx.Batch.Counts, b.added, b.removed = control.Counts{}, map[int]int64{}, map[int]int64{}
	group, together := errgroup.WithContext(ctx)
	group.Go(func() error { return b.endOldRows(together) })
	group.Go(func() error {
		if err := tx.Warehouse.Exec(warehouse.With(forQuery(together), warehouse.Settings{"max_insert_threads": "4"}), insert); err != nil {
			return err
		}
		return b.countNewRows(together)
	})
	err = group.Wait()
	tx.Batch.Files[0].Counts = tx.Batch.Counts
	return err
}

// makeNextTables makes those that take the lasting ones' place at the commit, so that the old rows stay until then.
func (b *build) makeNextTables(ctx context.Context) error {
	tx, t, d := b.tx, b.tx.Tables, feedtable.DefinitionsOf(feedtable.SchemaOf(b.model), b.model.Zone)
	b.staged = tx.Next(t.Rows)
	tx.Staged[t.Rows], tx.Before.Rollups = b.staged, nil
	return tx.Warehouse.Exec(ctx, feedtable.Create(b.staged, d.Rows), feedtable.Create(tx.Next(t.Keys), d.Keys), feedtable.Create(tx.Next(t.Tombstones), d.Tombstones))
}

// countNewRows also takes the control totals, to which `kpi test` holds the stored rows.
func (b *build) countNewRows(ctx context.Context) error {
	exact := slices.DeleteFunc(slices.Clone(b.model.Fields), func(field *project.Field) bool { return !field.Type.Exact() })
	sums := warehouse.List(exact, func(field *project.Field) string {
		return fmt.Sprintf("toString(ifNull(sum(%s), 0))", field.Definition().WidenSQL(warehouse.Name(field.Name)))
	})
	counts, totals := &b.tx.Batch.Counts, map[string]decimal.Decimal{}
	b.tx.Batch.Files[0].Details.Totals = totals
	query := fmt.Sprintf("SELECT toInt64(toDate32(%s)) AS _day, toInt64(count()), CAST([%s], 'Array(String)') FROM %s GROUP BY _day", b.tx.Tables.Time(), sums, b.staged)
	return b.tx.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var day, rows int64
		var texts []string
		err := row.Scan(&day, &rows, &texts)
		b.added[int(day)], counts.Read, counts.Loaded = rows, counts.Read+rows, counts.Loaded+rows
		for i := 0; i < len(texts) && err == nil; i++ {
			var sum decimal.Decimal
			sum, err = decimal.NewFromString(texts[i])
			totals[exact[i].Name] = totals[exact[i].Name].Add(sum)
		}
		return err
	})
}

func (b *build) endOldRows(ctx context.Context) (err error) {
	tx, t := b.tx, b.tx.Tables
	if tx.Batch.FloorBefore = tx.Before.Floor; tx.Batch.Mode == project.Replace {
		old := feedtable.Of(tx.Warehouse.Databases, feedtable.StoredFeed(b.model, *b.locked.Lock.State.Schema))
		tx.After.Floor = tx.Number
		tx.Batch.Counts.Deleted, err = tx.Warehouse.Count(ctx, old.RowsAt(tx.Before))
		return err
	}
	if b.filledBefore().within(b.days) == nil {
		return nil
	}
	for _, r := range b.days {
		tx.After.Replaced = append(slices.Clip(tx.After.Replaced), control.ReplacedDays{DayRange: r, By: tx.Number})
	}
	query := t.LiveRows(tx.Before, fmt.Sprintf("toInt64(toDate32(%s)) AS _day, toInt64(count())", t.Time())) + " AND " + b.days.hold(t.Time()) + " GROUP BY _day"
	return tx.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var day, rows int64
		err := row.Scan(&day, &rows)
		b.removed[int(day)], tx.Batch.Counts.Deleted = rows, tx.Batch.Counts.Deleted+rows
		return err
	})
}

// filledBefore has the days on which the model has rows. Before its first build, those are at most the ones that it found in the archive.
func (b *build) filledBefore() days {
	if built := b.tx.Before.Built; built != nil {
		return built.Filled
	}
	return daysIn(slices.Collect(maps.Keys(b.tx.Before.Archived)))
}

// filledNow has the built days that have rows.
func (b *build) filledNow() days { return daysOf(slices.Collect(maps.Keys(b.added))...) }

// change describes the staged build, whose days are known without another look at its rows.
func (b *build) change() *feedtx.Change {
	var changed []feedtx.ChangedDay
	for _, day := range b.filledNow().with(daysOf(slices.Collect(maps.Keys(b.removed))...)).list() {
		changed = append(changed, feedtx.ChangedDay{Day: day, Added: b.added[numberOf(day)], Removed: b.removed[numberOf(day)]})
	}
	change := b.tx.Change()
	change.SetDays(changed, b.filledBefore().list())
	return change
}
