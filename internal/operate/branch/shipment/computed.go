package shipment

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/method"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// history is how a feed has computed its rows over time.
type history struct {
	methods       []control.Method
	reprocessings []control.Reprocessing
	// synced is the attempt that last compared every row with the source, or 0.
	synced uint32
}

func historyOf(ctx context.Context, c *feedtx.Locked) (h history, err error) {
	if h.methods, err = c.Control.Methods(ctx, c.Feed.Name); err != nil {
		return h, err
	} else if h.reprocessings, err = c.Control.Reprocessings(ctx, c.Feed.Name); err != nil || c.Feed.Load != project.Sync {
		return h, err
	}
	last, err := c.Control.Batches(ctx, control.BatchFilter{Feed: c.Feed.Name, Kind: control.KindLoad, Status: control.Published, Last: 1})
	if len(last) > 0 {
		h.synced = last[0].Attempt
	}
	return h, err
}

// at is empty for an attempt of which nothing is known.
func (h history) at(attempt uint32) (digest string) {
	for _, m := range h.methods {
		if m.Attempt <= attempt {
			digest = m.Digest
		}
	}
	return digest
}

// of gives the digests behind the rows that an attempt wrote for a day. A later batch that left them unchanged counts too.
func (h history) of(day string, attempt uint32) []string {
	attempt = max(attempt, h.synced)
	loaded := h.at(attempt)
	for _, r := range slices.Backward(h.reprocessings) {
		if r.Attempt > attempt && r.From <= day && day <= r.To {
			again := h.at(r.Attempt)
			if loaded == "" {
				return []string{again}
			}
			return []string{again, method.Reprocessed(loaded, again)}
		}
	}
	if loaded == "" {
		return nil
	}
	return []string{loaded}
}

// calendar has the sorted digests of each day.
type calendar map[string][]string

// judged is a query for the _day and _attempt of each published row, and of each row that the definition has turned away.
func judged(c *feedtx.Locked) string {
	return fmt.Sprintf("SELECT toDate32(%s) AS _day, _attempt FROM (%s) UNION ALL %s", c.Tables.Time(), c.Tables.LiveRows(c.Snapshot(), c.Tables.Time()+", _attempt"), turnedAway(c))
}

func turnedAway(c *feedtx.Locked) string {
	return fmt.Sprintf("SELECT toDate32(toTimeZone(assumeNotNull(row_time), %s)) AS _day, _attempt FROM (%s AND row_time IS NOT NULL AND class NOT IN ('%s', '%s'))",
		warehouse.Text(c.Feed.Zone.String()), c.Tables.OpenRejects(c.Snapshot()), feedtable.ClassDuplicate, feedtable.ClassConflict)
}

// read gives the days of the judged rows that meet a condition.
func (h history) read(ctx context.Context, c *feedtx.Locked, condition string) (calendar, error) {
	starts := []uint32{0} // of the attempts that count alike
	for _, m := range h.methods {
		starts = append(starts, m.Attempt)
	}
	for _, r := range h.reprocessings {
		starts = append(starts, r.Attempt)
	}
	slices.Sort(starts)
	found := calendar{}
	query := fmt.Sprintf("SELECT DISTINCT toString(_day), toUInt32(roundDown(_attempt, %s)) FROM (%s) WHERE %s",
		strings.ReplaceAll(fmt.Sprint(slices.Compact(starts)), " ", ", "), judged(c), condition)
	return found, c.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var day string
		var attempt uint32
		err := row.Scan(&day, &attempt)
		if digests := h.of(day, attempt); digests != nil {
			found[day] = slices.Compact(slices.Sorted(slices.Values(append(digests, found[day]...))))
		}
		return err
	})
}

func calendarOf(runs []control.DaysComputed) calendar {
	all := calendar{}
	for _, run := range runs {
		for day := run.From; day <= run.To; day = days.Add(day, 1) {
			all[day] = run.Digests
		}
	}
	return all
}

// runs joins the days that were computed alike, also across days without rows.
func (c calendar) runs() (runs []control.DaysComputed) {
	for _, day := range slices.Sorted(maps.Keys(c)) {
		if last := len(runs) - 1; last >= 0 && slices.Equal(runs[last].Digests, c[day]) {
			runs[last].To = day
		} else {
			runs = append(runs, control.DaysComputed{Days: control.Days{From: day, To: day}, Digests: c[day]})
		}
	}
	return runs
}

// computedNow says how each day's rows were made. It reads the whole feed only if that has changed for a day that was shipped.
func computedNow(ctx context.Context, c *feedtx.Locked, last control.Shipped) ([]control.DaysComputed, error) {
	if c.Snapshot().Mark == last.Shown.Mark {
		return last.Computed, nil
	}
	h, err := historyOf(ctx, c)
	if err != nil || len(h.methods) == 0 {
		return nil, err
	}
	known := calendarOf(last.Computed)
	rechecked := h.synced > 0 || slices.ContainsFunc(h.reprocessings, func(r control.Reprocessing) bool { return r.Attempt > last.Shown.Mark })
	if len(known) > 0 && last.Shown.Mark > 0 && !rechecked && c.Snapshot().VacuumLimit() == last.Shown.Mark {
		if extended, err := h.extend(ctx, c, known, last.Shown.Mark); err != nil || extended {
			return known.runs(), err
		}
	}
	found, err := h.read(ctx, c, "1")
	away := c.Snapshot().Away()
	for day, digests := range known {
		if found[day] == nil && slices.Contains(away, control.MonthOf(days.Parse(day))) {
			found[day] = digests
		}
	}
	return found.runs(), err
}

// extend adds the days that have changed since a mark, unless one of them is now computed otherwise than is known.
func (h history) extend(ctx context.Context, c *feedtx.Locked, known calendar, since uint32) (bool, error) {
	withRows, err := c.Control.ChangedDays(ctx, c.Feed.Name, since+1, c.Snapshot().Mark)
	if err != nil {
		return false, err
	}
	changed, err := c.Warehouse.Strings(ctx, fmt.Sprintf("SELECT DISTINCT toString(_day) FROM (%s) WHERE _attempt > %d", turnedAway(c), since))
	for _, day := range withRows {
		changed = append(changed, day.Format(time.DateOnly))
	}
	if err != nil || len(changed) == 0 {
		return true, err
	}
	found, err := h.read(ctx, c, fmt.Sprintf("_day BETWEEN toDate32('%s') AND toDate32('%s')", slices.Min(changed), slices.Max(changed)))
	if err != nil || slices.ContainsFunc(changed, func(day string) bool { return known[day] != nil && !slices.Equal(known[day], found[day]) }) {
		return false, err
	}
	maps.Copy(known, found)
	return true, nil
}
