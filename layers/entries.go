package layers

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// microseconds is SQL for the instant of a datetime column, or for the midnight that starts a date.
func microseconds(column string, feed *project.Feed) string {
	return instantOf(warehouse.Name(column), feed)
}

func instantOf(value string, feed *project.Feed) string {
	return fmt.Sprintf("toUnixTimestamp64Micro(toDateTime64(%s, 6, %s))", value, warehouse.Text(feed.Zone.String()))
}

// spanOf is SQL for _start and _end, the first and the last microsecond in which an entry holds.
func spanOf(dictionary *project.Feed) string {
	start, end := "NULL", "NULL"
	if dictionary.ValidFrom != "" {
		start = microseconds(dictionary.ValidFrom, dictionary)
	}
	if field, err := dictionary.Field(dictionary.ValidTo); err == nil && field.Type == project.Date {
		end = instantOf(fmt.Sprintf("addDays(%s, 1)", warehouse.Name(field.Name)), dictionary) + " - 1"
	} else if err == nil {
		end = microseconds(field.Name, dictionary)
	}
	return fmt.Sprintf("toInt64(ifNull(%s, %d)) AS _start, toInt64(ifNull(%s, %d)) AS _end", start, int64(math.MinInt64), end, int64(math.MaxInt64))
}

// entryFaults says what would make a dictionary's entries contradict one another. No release gets past it.
func (a *attempt) entryFaults(ctx context.Context) ([]string, error) {
	var faults []string
	entries := fmt.Sprintf("(SELECT *, arrayStringConcat([%s], ', ') AS _name, %s FROM %s)",
		joinEach(a.feed.Key, func(name string) string { return fmt.Sprintf("toString(%s)", warehouse.Name(name)) }), spanOf(a.feed), a.change().Rows)
	if a.feed.ValidFrom != "" && a.feed.ValidTo != "" {
		// An entry may end on the day, or at the instant, on which the next begins, which then takes over.
		var err error
		faults, err = a.warehouse.Strings(ctx, fmt.Sprintf(`SELECT concat('an entry of ', _name, if(_end < _start, ' ends before it begins', ' overlaps the next'))
			FROM (SELECT *, leadInFrame(toNullable(_start)) OVER (PARTITION BY _name ORDER BY _start ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) AS _next FROM %s)
			WHERE _end < _start OR _next < %s ORDER BY _name LIMIT 1`, entries, microseconds(a.feed.ValidTo, a.feed)))
		if err != nil {
			return nil, err
		}
	}
	if a.feed.Parent == "" {
		return faults, nil
	}
	circle, err := a.findCircle(ctx, entries)
	if circle != nil {
		faults = append(faults, fmt.Sprintf("`%s` leads in a circle: %s; an entry at the top has none", a.feed.Parent, strings.Join(circle, " → ")))
	}
	return faults, err
}

// link is an entry's parent for a span of time.
type link struct {
	parent     string
	start, end int64
}

// findCircle gives entries that are their own ancestors at one time, if there are any.
func (a *attempt) findCircle(ctx context.Context, entries string) ([]string, error) {
	parents, names := map[string][]link{}, []string{}
	err := a.warehouse.Each(ctx, fmt.Sprintf(`SELECT _name, assumeNotNull(toString(%[1]s)), _start, _end FROM (
		SELECT * REPLACE (least(_end, ifNull(leadInFrame(toNullable(_start)) OVER later - 1, _end)) AS _end) FROM %[2]s
		WINDOW later AS (PARTITION BY _name ORDER BY _start ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING)
	) WHERE isNotNull(%[1]s) ORDER BY _name`, warehouse.Name(a.feed.Parent), entries), nil, func(row warehouse.Row) error {
		var name string
		var l link
		err := row.Scan(&name, &l.parent, &l.start, &l.end)
		parents[name], names = append(parents[name], l), append(names, name)
		return err
	})
	cleared := map[link]bool{}
	var climb func(trail []string, at link) []string
	climb = func(trail []string, at link) []string {
		if cleared[at] || at.start > at.end {
			return nil
		}
		if first := slices.Index(trail, at.parent); first >= 0 {
			return append(trail[first:], at.parent)
		}
		for _, up := range parents[at.parent] {
			if circle := climb(append(trail, at.parent), link{up.parent, max(up.start, at.start), min(up.end, at.end)}); circle != nil {
				return circle
			}
		}
		cleared[at] = true
		return nil
	}
	for _, name := range names {
		if circle := climb(nil, link{name, math.MinInt64, math.MaxInt64}); circle != nil {
			return circle, err
		}
	}
	return nil, err
}
