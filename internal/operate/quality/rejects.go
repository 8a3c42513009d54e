package quality

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/rejects"
)

// alike is some rejects of which the same is true. Each counts once, however often it was tried.
type alike struct {
	// first turned them away, under class. closer gave them their state.
	first, closer control.Place
	class, state  string
	// work is set if their last versions count as rejected.
	work bool
	// day is empty if theirs cannot be read.
	day, loaded string
	texts       []string
	rows        int64
}

func (c counter) countRejects(ctx context.Context) error {
	usual, err := c.usualDays(ctx)
	if err != nil {
		return err
	}
	t, zone := c.tables, warehouse.Text(c.tables.Feed.Zone.String())
	texts := warehouse.List(c.sheet.columns, func(column column) string { return cmp.Or(column.SQL, "''") })
	closures, near := t.StandingClosures(c.snapshot), t.StandingRejects(c.snapshot)
	if !c.ledger.byInput { // a correction may have moved one to another day
		near += fmt.Sprintf(" AND (ifNull(%s, true) OR id IN (SELECT id FROM (%s)))",
			feedtable.WithinDays(fmt.Sprintf("toTimeZone(row_time, %s)", zone), days.Parse(c.sheet.From), days.Parse(c.sheet.To)), closures)
	}
	query := fmt.Sprintf(`SELECT _first.1, _first.2, _first.3, _last.1, _last.2, _last.3, _last.4, ifNull(toString(_last.5), ''), toString(_last.6), _last.7, toInt64(count()) FROM (
			SELECT argMin((_attempt, _file, toString(class)), _attempt) AS _first,
				argMax((ifNull(_by_attempt, toUInt32(0)), ifNull(_by_file, toUInt32(0)), ifNull(_state, '%s'), toBool(%s),
					toDate32(row_time, %[3]s), toDate32(loaded_at, %[3]s), CAST([%s], 'Array(String)')), _attempt) AS _last
			FROM (%s) AS _rejects LEFT ANY JOIN (
				SELECT _reject_attempt, _reject_row, _attempt AS _by_attempt, _file AS _by_file, CAST(state, 'String') AS _state FROM (%s)
			) AS _closures ON _attempt = _reject_attempt AND _row = _reject_row GROUP BY id
		) GROUP BY _first, _last`, feedtable.StateOpen, feedtable.CountsAsRejected, zone, texts, near, closures)
	return c.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var r alike
		err := row.Scan(&r.first.Attempt, &r.first.File, &r.class, &r.closer.Attempt, &r.closer.File, &r.state, &r.work, &r.day, &r.loaded, &r.texts, &r.rows)
		if in := c.ledger.inputOfRejects(r); in != nil && err == nil {
			day := cmp.Or(r.day, in.Date, usual[in.Place], r.loaded)
			c.count(in, day, c.sheet.valuesOf(r.texts, in.Captures), c.tallyOf(r))
		}
		return err
	})
}

// inputOfRejects is nil for rejects that do not count, since their rows count elsewhere.
func (l *ledger) inputOfRejects(r alike) *input {
	f, closer := l.fileAt(r.first), l.fileAt(r.closer)
	switch {
	case f.input == nil || f.Purged, l.feed.Gathered() && r.state == feedtable.StateSuperseded:
		return nil
	case slices.Contains(l.rewrites, r.closer.Attempt) && !closer.fixed: // the feed's definition has come to accept them, or has read them anew
		return nil
	case r.state == feedtable.StateFixed && f.input.reread > r.closer.Attempt && closer.input != nil && !closer.Lineage.ByHand:
		return nil
	case f.Lineage != nil && l.compares():
		return l.snapshotAt(f.input, r.first.Attempt)
	}
	return f.input
}

func (c counter) tallyOf(r alike) (t tally) {
	today := c.sheet.Now.In(c.tables.Feed.Zone)
	if loaded := days.Parse(r.loaded); r.work && r.state == feedtable.StateOpen {
		t[openRejects], t[oldestOpen] = r.rows, int64(max(0, days.Range{From: r.loaded, To: c.sheet.today}.Len()-1))
		if rejects.Overdue(loaded, today) {
			t[overdueRejects] = r.rows
		}
	}
	if c.ledger.fileAt(r.first).fixed { // they were rejected once before, and count as that
		return t
	}
	if r.day == "" && !c.ledger.byInput {
		t[undatedRows] = r.rows
	}
	t[figure(slices.Index(Figures, r.class))] = r.rows
	if feedtable.CountsOf(r.class, 1).Rejected == 0 {
		return t
	}
	switch t[rejectedRows] = r.rows; r.state {
	case feedtable.StateFixed:
		t[fixedRejects] = r.rows
	case feedtable.StateDismissed:
		t[dismissedRejects] = r.rows
	}
	return t
}

// usualDays has the commonest day of each file that has rejects whose own cannot be read.
func (c counter) usualDays(ctx context.Context) (map[control.Place]string, error) {
	usual, t := map[control.Place]string{}, c.tables
	if c.ledger.byInput || t.Feed.ByDate() {
		return usual, nil
	}
	rejected := t.StandingRejects(c.snapshot)
	query := fmt.Sprintf(`SELECT _attempt, _file, toString(argMax(_day, (_rows, _day))) FROM (
			SELECT _attempt, _file, _day, count() AS _rows FROM (
				%s AND _attempt GLOBAL IN (SELECT _origin_attempt FROM (%[2]s AND isNull(row_time)))
				UNION ALL SELECT _attempt, _file, toDate32(assumeNotNull(row_time), %[3]s) FROM (%[2]s AND isNotNull(row_time))
			) GROUP BY ALL
		) GROUP BY ALL`, t.LiveRows(c.withDead(), fmt.Sprintf("_attempt, _file, toDate32(%s) AS _day", t.Time())), rejected, warehouse.Text(t.Feed.Zone.String()))
	return usual, c.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var place control.Place
		var day string
		err := row.Scan(&place.Attempt, &place.File, &day)
		usual[c.ledger.folds.Entry(place)] = day
		return err
	})
}
