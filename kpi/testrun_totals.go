package kpi

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const inDW, bySource = "in DW", "by the source's control totals"

// storedFile is what DW has of one file.
type storedFile struct {
	days string
	rows int64
	sums []decimal.Decimal
}

// totalsAgree compares the rows that each file put into DW with what the reader counted and summed
// in it, less the rows that went to ODS_ERR or were there already. Of a thinned attempt, DW may have fewer.
func (e *Engine) totalsAgree(ctx context.Context, v *verdict, feed *project.Feed, rows string, files []*control.File, thinned map[uint32]bool, folds control.Folds) error {
	var columns, sums []string
	for _, c := range feed.Columns {
		if c.Type.Exact() && !slices.Contains(feed.AllowLoss, c.Name) {
			columns, sums = append(columns, c.Name), append(sums, fmt.Sprintf("toString(ifNull(sum(%s), 0))", widened(&c.Field, "1")))
		}
	}
	held := map[control.Place]storedFile{}
	query := fmt.Sprintf(`SELECT _attempt, _file, concat('days ', toString(toDate32(min(%[1]s))), ' to ', toString(toDate32(max(%[1]s)))),
		toInt64(count()), CAST([%[2]s] AS Array(String)) FROM %[3]s WHERE %[4]s GROUP BY _attempt, _file`, warehouse.Name(feedtable.TimeField(feed).Name), list(sums...), rows, feedtable.IsLoaded)
	err := e.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var place control.Place
		var h storedFile
		var sums []string
		err := row.Scan(&place.Attempt, &place.File, &h.days, &h.rows, &sums)
		place, h.sums = folds.Entry(place), make([]decimal.Decimal, len(sums))
		for i := 0; i < len(sums) && err == nil; i++ {
			if h.sums[i], err = decimal.NewFromString(sums[i]); held[place].sums != nil {
				h.sums[i] = h.sums[i].Add(held[place].sums[i])
			}
		}
		h.rows += held[place].rows
		held[place] = h
		return err
	})
	if err != nil {
		return err
	}
	for _, file := range files {
		h, c := held[file.Place()], file.Counts
		delete(held, file.Place())
		place, want := list(message.Text("kpitest.file_of_batch", "file", file.Name, "batch", file.Batch), h.days), c.Read-c.Unchanged-c.Duplicate-c.Filtered-c.Rejected
		if thinned[file.Attempt] && h.rows < want {
			continue
		}
		v.expect(h.rows == want, place, message.Text("kpi.row_count"), inDW, integer(h.rows), bySource, integer(want))
		for i, name := range columns {
			// A file from before the column was added has no total of it.
			total, summed := file.Details.Totals[name]
			if !summed {
				continue
			}
			got, want := exactly(decimal.Zero.Rat()), exactly(total.Sub(file.Details.Unloaded[name]).Rat())
			if h.sums != nil {
				got = exactly(h.sums[i].Rat())
			}
			v.expect(got.equals(want), place, message.Text("kpitest.sum_of", "column", name), inDW, got, bySource, want)
		}
	}
	for place, h := range held {
		v.expect(false, message.Text("kpitest.file_of_attempt", "file", place.File, "attempt", place.Attempt, "days", h.days), message.Text("kpi.row_count"),
			inDW, integer(h.rows), message.Text("kpitest.in_ledger"), integer(0))
	}
	return nil
}

// historyAgrees holds all published files to their totals, also in rows that were changed or
// deleted since, and then counts the rows that readers see.
func (e *Engine) historyAgrees(ctx context.Context, v *verdict, feed *project.Feed, state feedtable.Contents) error {
	files, err := e.stores.Control.StandingFiles(ctx, feed.Name, max(state.Floor, state.Since+1))
	if err != nil {
		return err
	}
	thinned, err := e.stores.Control.Thinned(ctx, feed.Name)
	if err != nil {
		return err
	}
	folds, err := e.stores.Control.Folds(ctx, feed.Name)
	if err != nil {
		return err
	}
	for _, file := range files {
		// A rebuild may have rounded what the source's total was taken of.
		maps.DeleteFunc(file.Details.Totals, func(column string, _ decimal.Decimal) bool { return file.Attempt < state.Rebuild.Retyped[column] })
	}
	withEnded := state
	withEnded.Tombstones, withEnded.Overwritten, withEnded.Replaced = false, nil, nil
	if err := e.totalsAgree(ctx, v, feed, fmt.Sprintf("(SELECT * FROM %s WHERE _attempt > %d)", withEnded.Rows(), state.Adopted.Through), files, thinned, folds); err != nil {
		return err
	}
	want := state.Adopted.Rows
	for _, file := range files {
		// What a `replace` deleted lies below the floor, and was never added here.
		want += file.Counts.Loaded - file.Counts.Updated + file.Details.Copies
		if file.Attempt != state.Floor {
			want -= file.Counts.Deleted
		}
	}
	for _, month := range state.Away() {
		want -= state.Snapshot.Archived[month].Rows
	}
	got, err := e.warehouse.Count(ctx, state.Rows())
	v.expect(got == want, message.Text("kpitest.all_time"), message.Text("kpitest.published_rows"), inDW, integer(got), message.Text("kpitest.in_ledger"), integer(want))
	return err
}
