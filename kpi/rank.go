package kpi

import (
	"math/big"
	"slices"
	"sort"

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
	for _, rows := range periods {
		rankings := res.rankingsOf(rows)
		res.compete(rankings, rows)
		award(rankings)
	}
}

// peerLevel is how many dimensions split a row, and its depth in a hierarchy.
type peerLevel [2]int

func (res *result) peerLevel(r *row) peerLevel {
	level := peerLevel{len(r.group.values)}
	if rolled := slices.Index(res.query.by, res.query.rolled); rolled >= 0 {
		level[1] = len(res.tree.Line(r.group.value(rolled).Text))
	}
	return level
}

// ranking ranks some rows by one column, among competitors that need not be in memory at once.
type ranking struct {
	column int
	// rows have a value, and the largest comes first. passed counts, for each, the competitors that are ahead of it and of no row before it.
	rows   []*row
	passed []int
}

// rankingsOf makes one for each level of a period's rows and each column of ranks. Null has no rank.
func (res *result) rankingsOf(rows []*row) map[peerLevel][]*ranking {
	peers, rankings := map[peerLevel][]*row{}, map[peerLevel][]*ranking{}
	for _, r := range rows {
		level := res.peerLevel(r)
		peers[level] = append(peers[level], r)
	}
	for level, rows := range peers {
		for at, c := range res.query.columns {
			if c.comparison != rank {
				continue
			}
			ranked := slices.DeleteFunc(slices.Clone(rows), func(r *row) bool { return r.figures[at].shown.Kind == export.KindNull })
			slices.SortFunc(ranked, func(a, b *row) int { return compareFigures(a.figures[at], b.figures[at], true) })
			rankings[level] = append(rankings[level], &ranking{at, ranked, make([]int, len(ranked)+1)})
		}
	}
	return rankings
}

func (res *result) compete(rankings map[peerLevel][]*ranking, competitors []*row) {
	for _, r := range competitors {
		for _, l := range rankings[res.peerLevel(r)] {
			l.passed[sort.Search(len(l.rows), func(i int) bool { return compareFigures(r.figures[l.column], l.rows[i].figures[l.column], true) < 0 })]++
		}
	}
}

// award gives equal values one rank, and skips as many after them.
func award(rankings map[peerLevel][]*ranking) {
	for _, ofLevel := range rankings {
		for _, l := range ofLevel {
			ahead := 0
			for i, r := range l.rows {
				ahead += l.passed[i]
				r.figures[l.column] = integer(ahead + 1)
			}
		}
	}
}
