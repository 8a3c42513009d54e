package kpi

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// daysChangedFor lists, in order and as midnights in UTC, the days on which a change alters what a bound reads.
// A balance also changes on the days that it is carried into, and on those that a new last day brings in.
func (x *testRun) daysChangedFor(ctx context.Context, b *project.Bound, change *feedtx.Change) ([]time.Time, error) {
	changed, err := change.Days(ctx, x.warehouse)
	leaves := slices.DeleteFunc(x.leavesOf(b), func(l leaf) bool { return l.aggregate.plan.Feed.Name != change.Feed.Name })
	at := slices.IndexFunc(leaves, leaf.isBalance)
	if err != nil || at < 0 {
		return daysOf(changed), err
	}
	p := leaves[at].aggregate.plan
	known, err := x.feedDays(ctx, p)
	if err != nil {
		return nil, err
	}
	var days []time.Time
	if slices.ContainsFunc(leaves, func(l leaf) bool { return !l.isBalance() }) {
		days = daysOf(changed)
	}
	var altered []span
	if p.ended != nil {
		if altered, err = x.alteredInHistory(ctx, p, change); err != nil {
			return nil, err
		}
	} else {
		for _, d := range changed {
			altered = append(altered, p.dayOf(d.Day))
		}
	}
	for _, s := range altered {
		if earlier := known.before(s.from); earlier > 0 {
			s.from = dayStart(known[earlier-1], 1)
		}
		if next := known.before(s.to); next < len(known) {
			s.to = known[next]
		}
		for s = s.within(known.extent()); !s.empty(); s.from = dayStart(s.from, 1) {
			days = append(days, dateOfNumber(dayNumber(s.from)))
		}
	}
	slices.SortFunc(days, time.Time.Compare)
	return slices.CompactFunc(days, time.Time.Equal), nil
}

// alteredInHistory lists the batch's own days, and the time in which other versions hold than before.
// A version that is only cut short is removed and added again, so its hash cancels out on the days that it keeps.
func (x *testRun) alteredInHistory(ctx context.Context, p *plan, change *feedtx.Change) (altered []span, err error) {
	for _, text := range x.views[p.Feed].arriving() {
		date, err := time.Parse(time.DateOnly, text)
		if err != nil {
			return nil, err
		}
		altered = append(altered, p.dayOf(date))
	}
	var names, parts []string
	for _, field := range p.Feed.RowFields() {
		names = append(names, field.Name)
	}
	for i, rows := range []string{change.Added, change.Removed} {
		if rows != "" {
			parts = append(parts, fmt.Sprintf("SELECT %s, %s, toInt64(cityHash64(toString(tuple(%s)))) * %d AS _hash FROM %s",
				project.ValidFrom, project.ValidTo, warehouse.Names(names...), 1-2*i, rows))
		}
	}
	if parts == nil {
		return altered, nil
	}
	var balance, previous int64
	err = x.warehouse.Each(ctx, fmt.Sprintf(`SELECT toInt64(_day), toInt64(sum(_change)) FROM (%s)
		ARRAY JOIN [toInt32(%s), toInt32(%s) + 1] AS _day, [_hash, -_hash] AS _change GROUP BY _day ORDER BY _day`,
		strings.Join(parts, " UNION ALL "), project.ValidFrom, project.ValidTo), nil, func(row warehouse.Row) error {
		var number, difference int64
		err := row.Scan(&number, &difference)
		if balance != 0 {
			altered = append(altered, span{p.dayOf(dateOfNumber(previous)).from, p.dayOf(dateOfNumber(number)).from})
		}
		balance, previous = balance+difference, number
		return err
	})
	return altered, err
}
