package kpi

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// The top rows of more groups than an answer may have are found part by part. Go computes each part's
// figures as it does any answer's, so they are exact for every kind of measure, and only the best rows are kept.

// mostParts bounds the time that this takes.
const mostParts = 100

// part is the groups whose hash leaves one remainder. The zero part is all of them.
type part struct{ remainder, of int }

// having is the end of a statement that is split by all of a query's dimensions.
func (p part) having(q *query) string {
	if p.of == 0 {
		return ""
	}
	return fmt.Sprintf("\nHAVING cityHash64(toString(tuple(%s))) %% %d = %d", warehouse.Names(namesOf(q.by)...), p.of, p.remainder)
}

// cutsByParts tells whether the order of two rows is known without the others, as it is not by a rank.
func (q *query) cutsByParts() bool {
	return q.Top > 0 && len(q.by) > 0 && !slices.ContainsFunc(q.order, func(key sortKey) bool { return q.columns[key.column].comparison == rank })
}

// topRows gives the rows of each period that --top leaves, ranked among all, and the subtotals.
func (r *reading) topRows(ctx context.Context, res *result, spans []span) ([][]*row, error) {
	q := res.query
	totals := make([][]*row, len(res.slots))
	if q.Subtotals {
		var err error
		if totals, err = r.fetchRows(ctx, res, spans, q.levels()[1:], part{}); err != nil {
			return nil, err
		}
		res.rankRows(totals)
	}
	sample, err := r.partRows(ctx, res, spans, part{0, mostParts})
	if err != nil {
		return nil, err
	}
	// A part is meant to be half full, which leaves room for chance.
	parts := min(2+2*mostParts*countRows(sample)/max(res.limit, 1), mostParts)
	top, err := r.bestOfParts(ctx, res, spans, parts)
	for top == nil && errors.Is(err, errTooLarge) && parts < mostParts {
		parts = min(2*parts, mostParts)
		top, err = r.bestOfParts(ctx, res, spans, parts)
	}
	if err == nil && slices.Contains(q.compared, rank) {
		err = r.rankAmongParts(ctx, res, spans, parts, top)
	}
	if err != nil {
		return nil, err
	}
	for i := range top {
		top[i] = append(top[i], totals[i]...)
	}
	return top, nil
}

func countRows(periods [][]*row) (count int) {
	for _, rows := range periods {
		count += len(rows)
	}
	return count
}

// partRows gives those of each period, with no totals.
func (r *reading) partRows(ctx context.Context, res *result, spans []span, p part) ([][]*row, error) {
	q := res.query
	levels := []int{len(q.by)}
	// These two look at all groups together.
	if slices.Contains(q.compared, share) || slices.Contains(q.compared, yearStart) {
		levels = append(levels, 0)
	}
	periods, err := r.fetchRows(ctx, res, spans, levels, p)
	for i := range periods {
		periods[i] = slices.DeleteFunc(periods[i], func(r *row) bool { return len(r.group.values) == 0 })
	}
	return periods, err
}

// bestOfParts gives the first rows of each period, in order. It gives none if a part fails, and some with its error if they are too many themselves.
func (r *reading) bestOfParts(ctx context.Context, res *result, spans []span, parts int) ([][]*row, error) {
	q, top := res.query, make([][]*row, len(res.slots))
	for remainder := range parts {
		periods, err := r.partRows(ctx, res, spans, part{remainder, parts})
		if err != nil {
			return nil, err
		}
		for i, rows := range periods {
			if len(top[i]) == q.Top {
				rows = slices.DeleteFunc(rows, func(r *row) bool { return q.compareRows(r, top[i][q.Top-1]) > 0 })
			}
			rows = append(rows, top[i]...)
			slices.SortFunc(rows, q.compareRows)
			top[i] = slices.Clone(rows[:min(q.Top, len(rows))])
		}
		if countRows(top) > res.limit {
			return top, res.tooManyRows()
		}
	}
	return top, nil
}

// rankAmongParts reads the parts once more, to count the rows that are ahead of each of the top ones.
func (r *reading) rankAmongParts(ctx context.Context, res *result, spans []span, parts int, top [][]*row) error {
	rankings := make([]map[peerLevel][]*ranking, len(top))
	for i, rows := range top {
		rankings[i] = res.rankingsOf(rows)
	}
	for remainder := range parts {
		periods, err := r.partRows(ctx, res, spans, part{remainder, parts})
		if err != nil {
			return err
		}
		for i, rows := range periods {
			res.compete(rankings[i], rows)
		}
	}
	for _, ofPeriod := range rankings {
		award(ofPeriod)
	}
	return nil
}
