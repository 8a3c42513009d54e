package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// account counts what became of each file's rows, from the tables that hold them.
func (a *attempt) account(ctx context.Context) error {
	files := a.batch.Files
	for _, file := range files {
		file.Counts = control.Counts{Read: file.Counts.Read, Repaired: file.Counts.Repaired}
		file.Details.Problems, file.Details.Unloaded, file.Details.Copies = nil, nil, 0
	}
	var parts []string
	if !a.sql.NoVerdicts {
		parts = append(parts, fmt.Sprintf("SELECT _file, if(_verdict = %d, 'unchanged', 'updated') AS _fate, count() FROM %s WHERE _verdict >= %[1]d GROUP BY _file, _verdict",
			transform.Unchanged, a.sql.Verdicts))
	}
	if staged, ok := a.tx.Staged[a.tables.Rejects]; ok {
		parts = append(parts, fmt.Sprintf("SELECT _file, toString(class), count() FROM %s GROUP BY _file, class", staged))
	}
	if matched := a.judge.Matched(); matched != "" {
		parts = append(parts, matched)
	}
	if a.batch.Kind.Rewrites() {
		parts = append(parts, fmt.Sprintf("SELECT _file, 'updated', count() FROM %s WHERE %s != '' AND NOT %s GROUP BY _file", a.sql.ODS, transform.TagDigest, a.sql.Judged("1")))
	}
	for _, staged := range a.tx.StagedTombstones() {
		parts = append(parts, fmt.Sprintf("SELECT _by_file, 'ended', count() FROM %s GROUP BY _by_file", staged))
	}
	query := fmt.Sprintf("SELECT %s AS _day, _file, if(%s, 'loaded', 'copied'), count() FROM %s GROUP BY _day, _file, %[2]s",
		feedtx.DayNumber(a.tx.Feed), feedtable.IsLoaded, a.tx.Staged[a.tables.Rows])
	if parts != nil {
		query += " UNION ALL SELECT NULL, * FROM (" + strings.Join(parts, " UNION ALL ") + ")"
	}
	a.tx.StagedDays = map[int32]int64{}
	err := a.tx.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var day *int32
		var file uint32
		var fate string
		var rows uint64
		if err := row.Scan(&day, &file, &fate, &rows); err != nil {
			return err
		}
		if day != nil {
			a.tx.StagedDays[*day] += int64(rows)
		}
		if fate == "copied" {
			files[file].Details.Copies += int64(rows)
		} else {
			files[file].Counts = files[file].Counts.Plus(feedtable.CountsOf(fate, int64(rows)))
		}
		a.tx.After.Tombstones = a.tx.After.Tombstones || fate == "ended"
		return nil
	})
	if err != nil {
		return err
	}
	a.accountForRanking()
	if a.batch.Mode.Swaps() {
		files[0].Counts.Deleted = a.rowsBefore
	}
	a.batch.Counts = control.Counts{}
	for _, file := range files {
		a.batch.Counts = a.batch.Counts.Plus(file.Counts)
	}
	a.tx.After.Freed = a.tx.Before.Freed || a.batch.Counts.Deleted > 0
	if err := a.sumUnloaded(ctx); err != nil {
		return err
	}
	return a.tx.CountProblems(ctx)
}

// sumUnloaded completes the control totals: what the reader summed, less this, is what DW must hold.
func (a *attempt) sumUnloaded(ctx context.Context) error {
	exact := slices.DeleteFunc(slices.Clone(a.tx.Feed.Columns), func(c *project.Column) bool { return !c.Type.Exact() })
	if len(exact) == 0 || a.batch.Counts.Loaded == a.batch.Counts.Read {
		return nil
	}
	return a.tx.Warehouse.Each(ctx, a.sql.UnloadedSums(exact), nil, func(row warehouse.Row) error {
		var file uint32
		var texts []string
		if err := row.Scan(&file, &texts); err != nil {
			return err
		}
		details := &a.batch.Files[file].Details
		if details.Unloaded == nil {
			details.Unloaded = map[string]decimal.Decimal{}
		}
		for i, text := range texts {
			sum, err := decimal.NewFromString(text)
			if err != nil {
				return err
			}
			details.Unloaded[exact[i].Name] = details.Unloaded[exact[i].Name].Add(sum)
		}
		return nil
	})
}
