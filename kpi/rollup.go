package kpi

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A rollup has a cell for each day, and one for each month, and each combination of its KPI's dimensions.
// Its table is never changed in place. An attempt writes a layer for each month that it touches,
// the snapshot lists the layers that count, and a cell's value is that of its layers merged.

// rollupDefinition is what follows the name in CREATE TABLE. Each layer is a partition, so it can be dropped alone.
const rollupDefinition = "ENGINE = MergeTree PARTITION BY (_month, _layer) ORDER BY (_monthly, _start) SETTINGS index_granularity = 2048, " + feedtable.Durable

// dayCells is a query for the cells by _day of some rows.
func (p *plan) dayCells(rows string, dimensions []string, conditions ...string) string {
	return fmt.Sprintf("SELECT %s FROM %s GROUP BY %s",
		list(p.day+" AS _day", warehouse.Names(dimensions...), ofRows(p.stored)), p.counted(rows, conditions...), list("_day", warehouse.Names(dimensions...)))
}

// storedDays is a query like dayCells, for what some cells of the rollup hold. It may have a cell several times.
func (p *plan) storedDays(cells string, dimensions []string, condition string) string {
	return fmt.Sprintf("SELECT %s FROM %s WHERE NOT _monthly AND %s",
		list("_start AS _day", warehouse.Names(dimensions...), columnsOf(p.stored)), cells, condition)
}

const monthOfDay = "subtractDays(_day, toDayOfMonth(_day) - 1)"

// layer is a query for the rows of a rollup table that hold these cells by day.
func (p *plan) layer(attempt uint32, dayCells ...string) string {
	dimensions := warehouse.Names(p.dimensionNames()...)
	return fmt.Sprintf("SELECT %s FROM (%s) ARRAY JOIN [false, true] AS _monthly GROUP BY %s",
		list(fmt.Sprintf("toYYYYMM(_start) AS _month, toUInt32(%d) AS _layer, _monthly, if(_monthly, %s, _day) AS _start", attempt, monthOfDay),
			dimensions, ofCells(p.stored)),
		strings.Join(dayCells, " UNION ALL "), list("_monthly, _start", dimensions))
}

// layerColumns names the columns that layer selects.
func (p *plan) layerColumns() string {
	return list("_month, _layer, _monthly, _start", warehouse.Names(p.dimensionNames()...), columnsOf(p.stored))
}

// inLayers is SQL that tells whether a row of a rollup table is in one of these layers.
func inLayers(months map[int][]control.Layer) string {
	var pairs []string
	for _, month := range slices.Sorted(maps.Keys(months)) {
		for _, layer := range months[month] {
			pairs = append(pairs, fmt.Sprintf("(%d, %d)", month, layer.Attempt))
		}
	}
	if pairs == nil {
		return "0"
	}
	return fmt.Sprintf("(_month, _layer) IN [%s]", list(pairs...))
}

// cells is a parenthesised query for the view's cells of the months that are wanted, or of all if that is nil.
func (v view) cells(p *plan, wanted func(month int) bool) string {
	rollup, _ := v.rollup(p)
	months := maps.Clone(rollup.Months)
	maps.DeleteFunc(months, func(month int, _ []control.Layer) bool { return wanted != nil && !wanted(month) })
	from := func(table warehouse.Table) string {
		return fmt.Sprintf("SELECT * FROM %s WHERE %s", table, inLayers(months))
	}
	query := from(warehouse.Table{Database: v.dw, Name: rollup.Table})
	if v.staged != nil && v.staged.DryRun && hasLayerOf(rollup, v.snapshot.Mark) {
		query += " UNION ALL " + from(v.staged.Scratch(p.digest))
	}
	return "(" + query + ")"
}

func hasLayerOf(rollup control.Rollup, attempt uint32) bool {
	for _, stack := range rollup.Months {
		if stack[len(stack)-1].Attempt == attempt {
			return true
		}
	}
	return false
}

// keepsLayers tells whether all layers of a rollup still count in its later state.
func keepsLayers(before, after control.Rollup) bool {
	for month, stack := range before.Months {
		if slices.ContainsFunc(stack, func(layer control.Layer) bool { return !slices.Contains(after.Months[month], layer) }) {
			return false
		}
	}
	return before.Table == after.Table
}
