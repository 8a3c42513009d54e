package database

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// ref is SQL for one of the source's columns.
func (s *Source) ref(c Column) string { return "s." + s.db.quote(c.Name) }

func (s *Source) literal(c Column, value string) string { return s.db.literal(s.db, c, value) }

// query is SQL for the selected cells of the rows that meet a condition. A last cell is 1 where flag holds, if there is one.
func (s *Source) query(condition, flag string) string {
	cells := joined(s.selected, ", ", func(c Column) string { return s.db.selecting(c, s.ref(c)) })
	if flag != "" {
		cells += ", CASE WHEN " + flag + " THEN 1 ELSE 0 END"
	}
	return s.nesting.around("SELECT " + cells + " FROM " + s.from + where(condition))
}

// flagged tells whether the flag of a query holds in one of its rows. An empty flag holds in all.
func flagged(flag string, cells [][]byte) bool { return flag == "" || cells[len(cells)-1][0] == '1' }

func where(conditions ...string) string {
	if conditions = slices.DeleteFunc(conditions, func(condition string) bool { return condition == "" }); len(conditions) == 0 {
		return ""
	}
	return " WHERE (" + strings.Join(conditions, ") AND (") + ")"
}

// nth is the value of an expression in the row that so many others precede, or empty if there is none.
// It goes on past a few values that are not text, since a position would not hold them exactly.
func (s *Source) nth(ctx context.Context, c Column, expression, direction string, others int, conditions ...string) (string, error) {
	const mostPassed = 100
	ordered := fmt.Sprintf("SELECT %s FROM %s%s ORDER BY %s %s ", s.db.selecting(c, expression), s.from, where(conditions...), expression, direction)
	for passed := range mostPassed {
		value, err := s.db.value(ctx, s.nesting.around(ordered+fmt.Sprintf(s.db.nthSQL, others+passed)), c)
		if err != nil || utf8.ValidString(value) {
			return value, err
		}
	}
	return "", nil
}

// scan streams what query gives, no faster than the feed allows.
func (s *Source) scan(ctx context.Context, condition, flag string, visit visitor) error {
	if s.limiter != nil {
		unlimited := visit
		visit = func(cells [][]byte) error {
			if err := s.limiter.Wait(ctx); err != nil {
				return err
			}
			return unlimited(cells)
		}
	}
	if s.db.isAccess() {
		return s.scanAccess(ctx, visit)
	}
	return s.db.each(ctx, s.query(condition, flag), s.selected, visit)
}
