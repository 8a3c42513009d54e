package database

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/project"
)

// Span is a stretch of a cursor's values, with both ends included. A day stands for all of it, and an empty end is open.
type Span struct{ From, To string }

func (s Span) backwards(zone *time.Location) bool {
	if from, ok := parseTime(s.From, zone); ok {
		to, ok := parseTime(s.To, zone)
		if len(s.To) == len(time.DateOnly) {
			to = to.AddDate(0, 0, 1).Add(-1)
		}
		return ok && from.After(to)
	}
	from, fromErr := decimal.NewFromString(s.From)
	to, toErr := decimal.NewFromString(s.To)
	return fromErr == nil && toErr == nil && from.GreaterThan(to)
}

func (c *cursor) within(span Span) (string, error) {
	if span.backwards(c.source.db.zone) {
		return "", project.UsageError(fmt.Sprintf("--from %s comes after --to %s", span.From, span.To))
	}
	var conditions []string
	for i, value := range []string{span.From, span.To} {
		operator := []string{">=", "<="}[i]
		t, isTime := parseTime(value, c.source.db.zone)
		if isTime && i == 1 && len(value) == len(time.DateOnly) {
			operator, t = "<", t.AddDate(0, 0, 1)
			value = t.Format(time.DateOnly)
		}
		switch {
		case value == "":
			continue
		case isTime && (c.kind.Temporal() || c.kind.Numeric() && c.tick > 0):
			value = c.spell(t)
		case c.kind.Temporal():
			return "", project.UsageError(fmt.Sprintf("the cursor %q is a time; write %q as 2024-03-05 or as \"2024-03-05 10:00:00\"", c.Cursor, value))
		case c.kind.Numeric() && !c.bare(value):
			return "", project.UsageError(fmt.Sprintf("the cursor %q is a number, and %q is none", c.Cursor, value))
		}
		conditions = append(conditions, c.compare(operator, value))
	}
	return strings.Join(conditions, " AND "), nil
}

func (r *Reading) beginSpan(ctx context.Context) error {
	if r.cursor == nil || len(r.feed.Key) == 0 {
		return project.UsageError("--from and --to are for a feed that has a cursor, and a `key` by which to know the rows that it has")
	}
	r.loading = true
	return r.snapshot(ctx)
}
