package kpi

import (
	"math/big"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
)

// shareOf is value ÷ total.
func shareOf(value, total figure) figure {
	if value.exact == nil || total.exact == nil || total.exact.Sign() == 0 {
		return figure{}
	}
	return computed(new(big.Rat).Quo(value.exact, total.exact), true)
}

// rankRows puts each row's rank in place of the value that its columns of ranks have so far.
// A row competes with those of its period that are split as finely, and as deep in a hierarchy. Without dimensions, the periods compete.
func (res *result) rankRows(periods [][]*row) {
	q := res.query
	if !slices.Contains(q.compared, rank) {
		return
	} else if len(q.by) == 0 {
		periods = [][]*row{slices.Concat(periods...)}
	}
	rolled := slices.Index(q.by, q.rolled)
	for _, rows := range periods {
		peers := map[[2]int][]*row{}
		for _, r := range rows {
			level := [2]int{len(r.group.values)}
			if rolled >= 0 {
				level[1] = len(res.tree.Line(r.group.value(rolled).Text))
			}
			peers[level] = append(peers[level], r)
		}
		for _, rows := range peers {
			for at, c := range q.columns {
				if c.comparison == rank {
					rankBy(rows, at)
				}
			}
		}
	}
}

// rankBy gives equal values one rank, and skips as many after them. Null has none.
func rankBy(rows []*row, column int) {
	slices.SortFunc(rows, func(a, b *row) int { return compareFigures(a.figures[column], b.figures[column], true) })
	var above, place figure
	for i, r := range rows {
		value := r.figures[column]
		if value.shown.Kind == export.KindNull {
			return
		} else if !value.equals(above) {
			above, place = value, integer(i+1)
		}
		r.figures[column] = place
	}
}
