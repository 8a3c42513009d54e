package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func differenceTable(feed *project.Feed, differences []*control.Difference) *export.Table {
	table := &export.Table{Columns: export.Columns("change", "key", "values")}
	for _, d := range differences {
		change, values := describeDifference(feed, d)
		table.Add(export.Text(change), export.Text(d.Key), export.Text(values))
	}
	return table
}

func describeDifference(feed *project.Feed, d *control.Difference) (change, values string) {
	switch {
	case d.Before == nil:
		return "added", changedCells(feed, nil, d.After)
	case d.After == nil:
		return "removed", changedCells(feed, nil, d.Before)
	}
	return "changed", changedCells(feed, d.Before, d.After)
}

// changedCells words the cells of after that differ from before, in the feed's order.
func changedCells(feed *project.Feed, before, after map[string]string) string {
	var cells []string
	for _, field := range feed.Fields {
		if text, has := after[field.Name]; !has || text == before[field.Name] {
			continue
		} else if before == nil {
			cells = append(cells, field.Name+" "+text)
		} else {
			cells = append(cells, fmt.Sprintf("%s %s → %s", field.Name, cmp.Or(before[field.Name], "(empty)"), cmp.Or(text, "(empty)")))
		}
	}
	return strings.Join(cells, "; ")
}

func (a *cli) listRevisions(ctx context.Context, d *project.Feed, filter control.RevisionFilter) error {
	columns := export.Columns("version", "batch", "event", "by", "at", "change", "key", "values")
	if a.json {
		columns = append(columns[:len(columns)-1], export.Columns("before", "after")...)
	}
	if err := a.output().Header(columns); err != nil {
		return err
	}
	side := func(values map[string]string) export.Value {
		if values == nil {
			return export.Value{}
		}
		return export.Object(values)
	}
	return a.stores.Control.Revisions(ctx, filter, func(r *control.Revision) error {
		change, values := describeDifference(d, &r.Difference)
		row := []export.Value{
			export.Int(r.Version), export.Int(r.Batch), export.Text(string(r.Event)), export.Text(r.Actor),
			a.moment(&r.At), export.Text(change), export.Text(r.Key),
		}
		if a.json {
			return a.output().Row(append(row, side(r.Before), side(r.After)))
		}
		return a.output().Row(append(row, export.Text(values)))
	})
}

// printDifference shows people a few of the entries that a dictionary's batch changes, or would.
func (a *cli) printDifference(ctx context.Context, b *control.Batch) error {
	d, err := a.project.Feed(b.Feed)
	if err != nil || !d.Dictionary && b.Kind != control.KindFix || a.json {
		return nil //nolint:nilerr // the ledger outlives a dictionary's file
	}
	var some []*control.Difference
	err = a.stores.Control.Revisions(ctx, control.RevisionFilter{Feed: d.Name, Batch: b.ID, Last: shownItems + 1}, func(r *control.Revision) error {
		some = append(some, &r.Difference)
		return nil
	})
	if err != nil || len(some) == 0 {
		return err
	}
	a.printf("")
	err = a.showData(differenceTable(d, some[max(0, len(some)-shownItems):]))
	if len(some) > shownItems && !d.Dictionary {
		a.hint(fmt.Sprint("batches changes ", b.ID), "hint.whole_difference")
	} else if len(some) > shownItems {
		a.hint(fmt.Sprintf("dict diff %s --batch %d", d.Name, b.ID), "hint.whole_difference")
	}
	return err
}
