package kpi

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// sample is one period, narrowed to the dimension values of one of its rows as far as it takes to be small.
type sample struct {
	grain string
	// at is the time of that row.
	at    time.Time
	where map[string]string
	// rows counts what is left, and periodRows the whole period.
	rows, periodRows int64
	measures         []*project.Measure
	cuts             [][]string
}

func (s *sample) period() span { return periodOf(s.grain, s.at, 0) }

func (s *sample) request(measures []*project.Measure, by []string) Request {
	request := Request{Measures: measureNames(measures), By: by, Grain: s.grain, exact: s.period()}
	for _, name := range slices.Sorted(maps.Keys(s.where)) {
		request.Where = append(request.Where, name+"="+s.where[name])
	}
	return request
}

// narrowers lists the dimensions whose values can pick rows before any measure is computed,
// first those by which DW is sorted.
func (p *plan) narrowers() []string {
	var names []string
	for _, name := range slices.Concat(p.Feed.Index, p.dimensionNames()) {
		d, err := p.Dimension(name)
		if err != nil || slices.Contains(names, name) || !d.Field.Type.Categorical() {
			continue
		}
		stays := func(l leaf) bool {
			return l.aggregate.kind != project.Last || slices.Contains(l.aggregate.measure.Per, name)
		}
		if len(p.measuresWhere(stays)) == len(p.Measures) {
			names = append(names, name)
		}
	}
	return names
}

// draw picks a row of a day among some rows, and makes a sample of about so many rows around it.
// Which row it is follows from the feed's mark: the same until the next load. It is nil if there is none.
func (x *testRun) draw(ctx context.Context, rows string, date time.Time, grain string, measures []*project.Measure, size int64) (*sample, error) {
	if grain == hour {
		if measures = x.hourly(measures); measures == nil {
			return nil, nil
		}
	}
	names, clock := x.narrowers(), axisOf(x.clock)
	texts := listEach(names, func(name string) string { return fmt.Sprintf("ifNull(toString(%s), '')", warehouse.Name(name)) })
	var s *sample
	var values []string
	query := fmt.Sprintf("SELECT toUnixTimestamp64Micro(toDateTime64(%s, 6)), CAST([%s] AS Array(String)) FROM %s ORDER BY cityHash64(_row, %d) LIMIT 1",
		clock.column, texts, x.counted(rows, clock.in([]span{x.dayOf(date)})), x.own().snapshot.Mark)
	err := x.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var micros int64
		err := row.Scan(&micros, &values)
		s = &sample{grain: grain, at: time.UnixMicro(micros).In(x.Feed.Zone), where: map[string]string{}, measures: measures}
		return err
	})
	if err != nil || s == nil {
		return nil, err
	}
	if clock.daily {
		s.at = x.dayOf(date).from
	}
	if s.measures, err = x.withDetail(ctx, s); err != nil || len(s.measures) == 0 {
		return nil, err
	}
	read, err := x.rowsBehind(ctx, s)
	if err != nil {
		return nil, err
	}
	steps := []map[string]string{{}}
	for i, name := range names {
		if values[i] != "" {
			steps = append(steps, maps.Clone(steps[len(steps)-1]))
			steps[len(steps)-1][name] = values[i]
		}
	}
	var counters []string
	for _, step := range steps {
		counters = append(counters, fmt.Sprintf("toInt64(countIf(ifNull(%s, 0)))", equalTo(step)))
	}
	var counts []int64
	if err := x.warehouse.One(ctx, fmt.Sprintf("SELECT [%s] FROM %s", list(counters...), x.counted(x.own().rows, read)), &counts); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(counts, func(count int64) bool { return count <= max(size, counts[len(counts)-1]) })
	s.where, s.rows, s.periodRows = steps[at], counts[at], counts[0]
	return s, nil
}

// drawAll takes the KPI's samples. If a history has another time than valid_from, its balances get more, on days on which versions begin.
func (x *testRun) drawAll(draw func(*testRun) error) error {
	if err := draw(x); err != nil || !slices.Contains(x.companions(), x.begun) {
		return err
	}
	byStart := &testRun{reading: x.reading, plan: x.begun}
	err := draw(byStart)
	x.samples = append(x.samples, byStart.samples...)
	return err
}

// rowsBehind is SQL that tells whether a sample's measures read a row.
func (x *testRun) rowsBehind(ctx context.Context, s *sample) (string, error) {
	read, held := s.period(), span{}
	for _, m := range s.measures {
		for _, l := range x.terms[m].leaves() {
			days, err := x.daysFor(ctx, l)
			if err != nil {
				return "", err
			}
			reach := days.carriedInto(l.reach(s.period(), days, x.now))
			if reach.empty() {
				continue
			} else if l.isBalance() && x.Feed.Load == project.SCD2 {
				held = held.including(reach)
			}
			read.from = earlier(read.from, reach.from)
		}
	}
	conditions := []string{axisOf(x.clock).in([]span{read})}
	if !held.empty() {
		conditions = append(conditions, fmt.Sprintf("%s < %s AND %s >= %s", project.ValidFrom, dateLiteral(held.to), project.ValidTo, dateLiteral(held.from)))
	}
	return anyOf(conditions), nil
}

// dayOf is the day in the project's zone that has the date of a time in any zone.
func (p *plan) dayOf(date time.Time) span {
	return periodOf(day, midnight(date.Year(), date.Month(), date.Day(), p.Feed.Zone), 0)
}

// dayCounts adds up a query's _rows by its _day, which it gives as midnight in UTC.
func (x *testRun) dayCounts(ctx context.Context, cells string) (map[time.Time]int64, error) {
	counts := map[time.Time]int64{}
	query := fmt.Sprintf("SELECT toInt64(toInt32(_day)), toInt64(sum(_rows)) FROM (%s) GROUP BY _day", cells)
	return counts, x.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var number, rows int64
		err := row.Scan(&number, &rows)
		counts[dateOfNumber(number)] = rows
		return err
	})
}

// rowsByDay is a query for dayCounts.
func (p *plan) rowsByDay(rows string) string {
	return fmt.Sprintf("SELECT %s AS _day, toInt64(count()) AS _rows FROM %s GROUP BY _day", p.day, p.counted(rows))
}
