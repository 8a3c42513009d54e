package quality

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
)

// counted is some rows as they were added to a sheet.
type counted struct {
	day    string
	values []string
	tally
}

// Each gives, for each set of a column's values, the Statement with that set as its scope. It reads the stores once.
func (r Reader) Each(ctx context.Context, q Request, column string, sets [][]string) ([]*export.Table, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	q.Scope, q.unscoped = map[string][]string{column: nil}, map[string][]counted{}
	tables := make([]*export.Table, len(sets))
	for i := range tables {
		tables[i] = &export.Table{Columns: export.Columns(q.headings()...)}
	}
	for at, feed := range q.Feeds {
		if slices.Contains(q.Feeds[:at], feed) {
			continue
		}
		clear(q.unscoped)
		whole, err := r.sheetOf(ctx, feed, q)
		if err != nil {
			return nil, err
		}
		for i, set := range sets {
			s := *whole
			s.Scope, s.unscoped, s.lines = map[string][]string{column: set}, nil, map[string]*line{}
			for _, value := range set {
				for _, c := range q.unscoped[value] {
					s.add(c.day, c.values, c.tally)
				}
			}
			s.write(tables[i])
		}
	}
	return tables, nil
}
