package poll

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
)

// Cursor is a record's place in the source's order. The zero Cursor is no place.
type Cursor struct {
	// Kind is Number, or the layout in which the source writes a time.
	Kind string `json:"kind"`
	// Value is a whole number, or a time in seconds since 1970. Fractions are left out, which only has a little more read again.
	Value int64 `json:"value"`
}

// Number is the Kind of a cursor that is no time.
const Number = "number"

var layouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00", time.DateOnly}

// ParseCursor gives zero for text that is neither a number nor a time.
func ParseCursor(text string, zone *time.Location) Cursor {
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return Cursor{layout, t.Unix()}
		}
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if number, err := strconv.ParseInt(whole, 10, 64); err == nil && strings.Trim(fraction, "0123456789") == "" {
		return Cursor{Number, number}
	}
	return Cursor{}
}

// Text spells the cursor as the source does.
func (c Cursor) Text(zone *time.Location) string {
	switch {
	case c.Kind == "":
		return ""
	case c.Kind == Number:
		return strconv.FormatInt(c.Value, 10)
	case strings.Contains(c.Kind, "Z"):
		zone = time.UTC
	}
	return time.Unix(c.Value, 0).In(zone).Format(c.Kind)
}

func (c Cursor) isTime() bool { return c.Kind != Number }

// after holds of a later time. One after the run's start must not move the cursor: it would hide what was written to a page already
// read, and one mistyped year would hide every record until then.
func (c Cursor) after(t time.Time, feed *project.Feed) bool {
	tick := c.tick(feed)
	return tick > 0 && c.Value > t.UnixNano()/int64(tick)
}

// tick is the unit of a time, which may be a number that its column's `format` counts from 1970. It is 0 for any other number.
func (c Cursor) tick(feed *project.Feed) time.Duration {
	if c.isTime() {
		return time.Second
	}
	for _, column := range feed.Columns {
		if slices.Equal(column.From, []string{feed.CursorField()}) {
			return coltype.Tick(column.Format)
		}
	}
	return 0
}

// Less takes the feed's overlap off.
func (c Cursor) Less(feed *project.Feed) (Cursor, error) {
	tick := c.tick(feed)
	increment := feed.WithUsualOverlap(tick > 0, false)
	if c.isTime() && increment.OverlapCount > 0 {
		return c, project.Fault(feed.At("source.increment"), "cursor.overlap_needs_span", "cursor", increment.Cursor)
	}
	if tick == 0 && increment.OverlapTime > 0 {
		return c, project.Fault(feed.At("source.increment"), "cursor.overlap_needs_count", "cursor", increment.Cursor)
	}
	c.Value -= increment.OverlapCount
	if tick > 0 {
		c.Value -= int64((increment.OverlapTime + tick - 1) / tick)
	}
	// An API may refuse to count from below zero.
	if !c.isTime() && c.Value+increment.OverlapCount >= 0 {
		c.Value = max(c.Value, 0)
	}
	return c, nil
}
