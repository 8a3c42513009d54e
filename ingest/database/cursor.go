package database

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// cursor is a column whose value rises as rows are written. The database does all the comparing, in the column's own type.
type cursor struct {
	Column
	project.Increment
	source *Source
	// ordered wraps the column or a literal in whatever makes it comparable.
	ordered func(sql string) string
	// unset is SQL that tells whether a row has no place in the order, or is empty if all have.
	unset string
	// sane leaves out of the highest value what would move the cursor past rows that are yet to come.
	sane string
	// tick is the unit of a number that counts from 1970.
	tick time.Duration
}

func (s *Source) openCursor(ctx context.Context) (*cursor, error) {
	const path = "source.increment"
	c := &cursor{Increment: s.feed.Source.Increment, source: s, ordered: func(sql string) string { return sql }}
	name := c.Cursor
	for _, declared := range s.feed.Columns {
		if len(declared.From) == 1 && (declared.Name == c.Cursor || declared.From[0] == c.Cursor) {
			name, c.tick = declared.From[0], coltype.Tick(declared.Format)
		}
	}
	at := findName(namesOf(s.columns), name)
	if at < 0 {
		return nil, message.Error("database.cursor_unknown", "source", s.Name, "cause", project.UnknownName("noun.column", name, namesOf(s.columns)))
	}
	if c.Column = s.columns[at]; s.masks(c.Column) {
		return nil, s.fault(path, "database.cursor_masked", "cursor", c.Cursor)
	}
	if !c.notNull {
		c.unset = c.ref() + " IS NULL"
	}
	if s.db.orderly != nil {
		if err := s.db.orderly(ctx, s, c); err != nil {
			return nil, err
		}
	}
	switch {
	case c.OverlapTime > 0 && c.kind.Numeric() && c.tick == 0:
		return nil, s.fault(path, "cursor.overlap_needs_count", "cursor", c.Cursor)
	case c.OverlapCount > 0 && !c.kind.Numeric():
		return nil, s.fault(path, "database.overlap_needs_span", "cursor", c.Cursor)
	}
	return c, nil
}

// identity names the columns by which an appended row is known within the usual overlap: the cursor, and the table's
// primary key or else the feed's key. It is nil without such a key, and where all of a row's values count.
func (c *cursor) identity() []string {
	s := c.source
	if s.feed.Load != project.Append || c.OverlapGiven {
		return nil
	}
	key := slices.DeleteFunc(slices.Clone(s.columns), func(column Column) bool { return column.key == 0 })
	if len(key) == 0 && !slices.ContainsFunc(s.feed.Key, func(name string) bool { return !s.feed.Declares(name) }) {
		key = s.keyColumns()
	}
	if len(key) == 0 {
		return nil
	}
	return append(namesOf(key), c.Name)
}

// takeUsualOverlap is told the columns by which rows that are read again are known.
func (c *cursor) takeUsualOverlap(compared []string) {
	if c.kind.Temporal() || c.kind.Numeric() {
		identity := c.identity()
		c.Increment = c.source.feed.WithUsualOverlap(c.kind.Temporal() || c.tick > 0, identity != nil && slices.Equal(identity, compared))
	}
}

func (c *cursor) ref() string { return c.ordered(c.source.ref(c.Column)) }

func (c *cursor) compare(operator, value string) string {
	return c.ref() + " " + operator + " " + c.ordered(c.source.literal(c.Column, value))
}

// spell writes a moment as the cursor's values are written.
func (c *cursor) spell(t time.Time) string {
	if c.tick > 0 && c.kind.Numeric() {
		return fmt.Sprint(t.UnixMicro() / c.tick.Microseconds())
	}
	return t.In(c.source.db.zone).Format(c.layout())
}

// from is SQL for the rows that a run reads when it starts at low. It is empty for all rows.
func (c *cursor) from(low string) string {
	switch {
	case low == "":
		return ""
	case c.unset == "":
		return c.compare(">=", low)
	}
	return c.compare(">=", low) + " OR " + c.unset
}

// advance finds the highest value in the snapshot, and from it where the next run starts. Neither ever goes back.
// A time in the future does not count: one mistyped year would hide every row until then.
func (c *cursor) advance(ctx context.Context, at *position, now time.Time) error {
	conditions := []string{c.sane}
	if c.unset != "" {
		conditions = append(conditions, "NOT ("+c.unset+")")
	}
	if c.kind.Temporal() || c.kind.Numeric() && c.tick > 0 {
		conditions = append(conditions, c.compare("<=", c.spell(now.Truncate(time.Microsecond))))
	}
	if at.High != "" {
		conditions = append(conditions, c.compare(">=", at.High))
	}
	high, err := c.source.nth(ctx, c.Column, c.ref(), "DESC", 0, conditions...)
	if err != nil || high == "" {
		return err
	}
	at.High = high
	at.Low, err = c.back(high, at.Low)
	return err
}

// back is high less the overlap, but no less than floor.
func (c *cursor) back(high, floor string) (string, error) {
	if c.OverlapCount == 0 && c.OverlapTime == 0 {
		return high, nil
	}
	if number, err := decimal.NewFromString(high); err == nil && c.kind.Numeric() {
		low := number.Sub(decimal.NewFromInt(c.OverlapCount + int64(c.OverlapTime/max(c.tick, 1))))
		if low.IsNegative() && !number.IsNegative() { // the column's type may have no sign
			low = decimal.Zero
		}
		if least, err := decimal.NewFromString(floor); err == nil && least.GreaterThan(low) {
			return floor, nil
		}
		return low.String(), nil
	}
	// A wall clock is counted back as it reads, whatever its zone did that night.
	t, ok := parseTime(high, time.UTC)
	if !ok {
		return "", c.source.fault("source.increment", "database.cursor_not_time", "cursor", c.Cursor)
	}
	low := t.Add(-c.OverlapTime)
	if least, ok := parseTime(floor, time.UTC); ok && least.After(low) {
		return floor, nil
	}
	if len(high) == len(time.DateOnly) {
		return low.Format(time.DateOnly), nil
	}
	return low.Format(c.layout()), nil
}
