package kpi

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A new layer takes in the one below it while that is at most foldRatio times its size, or is small.
// So a month has few layers however often it is loaded, and a row is rewritten only a few times.
const (
	foldRatio      = 2
	smallLayerRows = 10_000
)

// Stage writes a layer of each rollup for the months that the change touches. It counts for nothing until a snapshot lists it.
func (k maintainer) Stage(ctx context.Context, change *feedtx.Change) error {
	rollups := control.Rollups{}
	for _, p := range k.rolledUpOf(change.Feed) {
		before, found := change.Before.Rollups[p.digest]
		if _, shared := rollups[p.digest]; shared || !found {
			continue
		}
		days, err := p.changedDays(ctx, k.warehouse, change)
		if err != nil {
			return err
		}
		f := planFold(before, change, days)
		rollups[p.digest] = f.after
		if len(days) == 0 {
			continue
		}
		table := k.tableOf(before)
		into, statements := table, []string{}
		if change.DryRun {
			into = change.Scratch(p.digest)
			statements = append(statements, fmt.Sprintf("CREATE TABLE %s AS %s", into, table))
		}
		statements = append(statements, fmt.Sprintf("INSERT INTO %s (%s) %s", into, p.layerColumns(), p.layer(change.After.Mark, f.dayCells(p, change, table)...)))
		if err := k.warehouse.Exec(ctx, statements...); err != nil {
			return fmt.Errorf("roll up KPI %q: %w", p.Name, err)
		}
	}
	// A rollup whose KPI has changed does not follow, so it must not count any more.
	change.After.Rollups = nil
	if len(rollups) > 0 {
		change.After.Rollups = rollups
	}
	return nil
}

// fold is how one change reaches one rollup.
type fold struct {
	after control.Rollup
	// absorbed are the old layers whose cells go into the new ones.
	absorbed map[int][]control.Layer
	// restated are the days that lose rows. They are computed anew, since a minimum cannot be subtracted from.
	restated []time.Time
}

func planFold(before control.Rollup, change *feedtx.Change, days []feedtx.ChangedDay) fold {
	f := fold{after: before, absorbed: map[int][]control.Layer{}}
	f.after.Floor, f.after.Months = change.After.Floor, map[int][]control.Layer{}
	if !change.Swapped {
		maps.Copy(f.after.Months, before.Months)
	}
	grown, shrunk := map[int]int64{}, map[int]bool{}
	for _, d := range days {
		grown[monthNumber(d.Day)] += d.Added - d.Removed
		if d.Removed > 0 {
			f.restated, shrunk[monthNumber(d.Day)] = append(f.restated, d.Day), true
		}
	}
	for month, rows := range grown {
		stack := f.after.Months[month]
		kept := len(stack)
		for ; kept > 0 && (shrunk[month] || stack[kept-1].Rows <= max(foldRatio*rows, smallLayerRows)); kept-- {
			rows += stack[kept-1].Rows
		}
		f.absorbed[month] = stack[kept:]
		f.after.Months[month] = append(slices.Clone(stack[:kept]), control.Layer{Attempt: change.After.Mark, Rows: max(0, rows)})
	}
	return f
}

// dayCells lists queries for all that the new layers hold.
func (f fold) dayCells(p *plan, change *feedtx.Change, table warehouse.Table) []string {
	dimensions := p.dimensionNames()
	var parts, others []string
	kept := inLayers(f.absorbed)
	if f.restated != nil {
		parts = append(parts, p.dayCells(change.Rows, dimensions, p.onDays(f.restated)))
		others, kept = []string{p.day + " NOT IN " + dayList(f.restated)}, kept+" AND _start NOT IN "+dayList(f.restated)
	}
	if change.Added != "" {
		parts = append(parts, p.dayCells(change.Added, dimensions, others...))
	}
	return append(parts, p.storedDays(table.String(), dimensions, kept))
}

// onDays is SQL that tells whether a row is of one of some days, which are in order.
// The range lets ClickHouse skip the other months, with their tombstones.
func (p *plan) onDays(days []time.Time) string {
	inZone := func(d time.Time, later int) time.Time {
		return midnight(d.Year(), d.Month(), d.Day()+later, p.Feed.Zone)
	}
	around := span{inZone(days[0], -1), inZone(days[len(days)-1], 2)}
	return fmt.Sprintf("%s AND %s IN %s", axisOf(p.clock).in([]span{around}), p.day, dayList(days))
}
