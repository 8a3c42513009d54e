package database

import (
	"context"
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
		return "", project.Usage("database.range_reversed", "from", span.From, "to", span.To)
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
			return "", project.Usage("database.range_not_time", "cursor", c.Cursor, "value", value)
		case c.kind.Numeric() && !c.bare(value):
			return "", project.Usage("database.range_not_number", "cursor", c.Cursor, "value", value)
		}
		conditions = append(conditions, c.compare(operator, value))
	}
	return strings.Join(conditions, " AND "), nil
}

func (r *Reading) beginSpan(ctx context.Context) error {
	if r.cursor == nil || len(r.feed.Key) == 0 {
		return project.Usage("database.range_needs_cursor")
	}
	r.loading = true
	return r.snapshot(ctx)
}
