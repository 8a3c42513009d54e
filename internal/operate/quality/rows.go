package quality

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// counter fills a sheet from one snapshot of a feed.
type counter struct {
	sheet     *sheet
	ledger    *ledger
	warehouse warehouse.Reader
	tables    feedtable.Tables
	snapshot  control.Snapshot
}

// count adds some of an input's rows, by their own day.
func (c counter) count(in *input, day string, values []string, t tally) {
	if c.ledger.byInput {
		day = in.day
	}
	if in.inForce && c.sheet.has(day) {
		in.found += t.read()
		c.sheet.add(day, values, t)
	}
}

// stored is a parenthesised query for DW's rows that may be of the range, with their _day and _values.
func (c counter) stored(s control.Snapshot, more string) string {
	t, feed := c.tables, c.tables.Feed
	values := warehouse.List(c.sheet.columns, func(column column) string {
		if column.field == nil {
			return "''"
		}
		return fmt.Sprintf("ifNull(toString(%s), '')", feedtable.ValueOf(column.field))
	})
	rows := t.LiveRows(s, fmt.Sprintf("_attempt, _file, _row, toString(toDate32(%s)) AS _day, CAST([%s], 'Array(String)') AS _values%s", t.Time(), values, more))
	switch from, to := days.Parse(c.sheet.From), days.Parse(c.sheet.To); {
	case feed.Load == project.SCD2 && c.ledger.byInput && c.ledger.compares():
		rows += " AND " + t.OnDays(from, to)
	case !c.ledger.byInput || feed.Time != "" && feed.Load != project.SCD2:
		rows += " AND " + feedtable.WithinDays(t.Time(), from, to)
	}
	return "(" + rows + ")"
}

// withDead also shows the rows that later inputs have changed, deleted or swapped out.
func (c counter) withDead() control.Snapshot {
	s := c.snapshot.WithSwapped()
	s.Tombstones = false
	return s
}

// byRewrite is SQL that tells whether an attempt judged stored rows anew.
func (c counter) byRewrite(attempt string) string {
	return fmt.Sprintf("%s IN (%s)", attempt, warehouse.List(append([]uint32{0}, c.ledger.rewrites...), func(n uint32) string { return fmt.Sprint(n) }))
}

// countRows counts the rows that were accepted when they came, whatever later inputs did to them. A reprocessed one counts as it is now.
func (c counter) countRows(ctx context.Context) error {
	if c.ledger.compares() {
		return c.countSnapshots(ctx)
	}
	t, rows := c.tables, c.stored(c.withDead(), "")
	loaded := fmt.Sprintf("%s WHERE %s", rows, feedtable.IsLoaded)
	if dead := t.DeadRows(c.snapshot.WithSwapped()); t.Feed.Gathered() {
		loaded = c.stored(c.snapshot, "")
	} else if dead != "" && c.ledger.rewrites != nil {
		loaded += fmt.Sprintf(" AND (_attempt, _row) GLOBAL NOT IN (SELECT _attempt, _row FROM (%s) WHERE %s)", dead, c.byRewrite("_by_attempt"))
	}
	if first := slices.IndexFunc(c.ledger.inputs, func(in *input) bool { return c.sheet.has(in.day) }); c.ledger.byInput && first < 0 {
		return nil
	} else if c.ledger.byInput {
		loaded += fmt.Sprint(" AND _attempt >= ", c.ledger.folds.Around(c.ledger.inputs[first].Attempt).First)
	}
	query := "SELECT _attempt, _file, _day, _values, toInt64(count()), toInt64(0) FROM " + loaded + " GROUP BY ALL"
	if t.Feed.Load.LatestWins() && !t.Feed.Gathered() {
		query += fmt.Sprintf(` UNION ALL SELECT _by_attempt, _by_file, _day, _values, toInt64(0), toInt64(count()) FROM %s AS _rows INNER JOIN (
				SELECT _attempt AS _by_attempt, ifNull(_file, toUInt32(0)) AS _by_file, _met_attempt, _met_row FROM %s WHERE %s AND fate = '%s'
			) AS _traces ON _attempt = _met_attempt AND _row = _met_row GROUP BY ALL`, rows, t.Traces, t.Ours(), feedtable.Unchanged)
	}
	return c.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var place control.Place
		var day string
		var values []string
		var n tally
		err := row.Scan(&place.Attempt, &place.File, &day, &values, &n[loadedRows], &n[unchangedRows])
		switch f := c.ledger.fileAt(place); {
		case f.input == nil || f.fixed || n[unchangedRows] > 0 && (f.Lineage != nil || f.Purged):
		default:
			c.count(f.input, day, values, n)
		}
		return err
	})
}

// version is some rows of a feed whose snapshots are compared, which all held for the same time.
type version struct {
	place, origin control.Place
	// ended is the attempt that ended them, or 0. In a history, from and to are their days.
	ended    uint32
	from, to string
	// rejectedIn has the attempts that read a reject of their keys, for which they only stood in.
	rejectedIn []uint32
}

// countSnapshots counts each row for every snapshot that had it, since an unchanged one is not stored again.
func (c counter) countSnapshots(ctx context.Context) error {
	t, history := c.tables, c.tables.Feed.Load == project.SCD2
	rows, dead := c.stored(c.withDead(), ", '' AS _first, '' AS _last"), t.DeadRows(c.snapshot)
	if history {
		rows, dead = c.stored(c.snapshot, fmt.Sprintf(", toString(%s) AS _first, toString(%s) AS _last", project.ValidFrom, project.ValidTo)), ""
	}
	if dead == "" {
		dead = feedtable.NoRows("_attempt UInt32, _row UInt64, _by_attempt UInt32")
	}
	query := fmt.Sprintf(`SELECT _attempt, _file, ifNull(_its_attempt, _attempt), ifNull(_its_file, _file), ifNull(_ended, toUInt32(0)), _first, _last, _rejected_in, _day, _values, toInt64(count())
		FROM %s AS _rows
		LEFT ANY JOIN (SELECT _attempt AS _dead_attempt, _row AS _dead_row, _by_attempt AS _ended FROM (%s)) AS _dead ON _attempt = _dead_attempt AND _row = _dead_row
		LEFT ANY JOIN (SELECT _attempt AS _keyed_attempt, _row AS _keyed_row, %s AS _its_attempt, %s AS _its_file, _key FROM (%s)) AS _keys ON _attempt = _keyed_attempt AND _row = _keyed_row
		LEFT ANY JOIN (
			SELECT _key AS _rejected_key, arraySort(groupUniqArray(_origin_attempt)) AS _rejected_in FROM (%s)
			WHERE %s AND class != '%s' AND _attempt = _origin_attempt AND id NOT IN (SELECT id FROM (%s) WHERE %s AND state != '%s') GROUP BY _key
		) AS _rejects ON _key = _rejected_key GROUP BY ALL`,
		rows, dead, feedtable.OriginAttempt, feedtable.OriginFile, t.LiveKeys(c.withDead()),
		t.StandingRejects(c.snapshot), feedtable.CountsAsRejected, feedtable.ClassConflict, t.StandingClosures(c.snapshot), c.byRewrite("_attempt"), feedtable.StateRetried)
	wanted := map[project.Captures][]*input{}
	for _, in := range c.ledger.inputs {
		if in.inForce && (!c.ledger.byInput || c.sheet.has(in.day)) {
			wanted[in.Captures] = append(wanted[in.Captures], in)
		}
	}
	return c.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var v version
		var day string
		var values []string
		var rows int64
		err := row.Scan(&v.place.Attempt, &v.place.File, &v.origin.Attempt, &v.origin.File, &v.ended, &v.from, &v.to, &v.rejectedIn, &day, &values, &rows)
		f, origin := c.ledger.fileAt(v.place), c.ledger.fileAt(v.origin).input
		if err != nil || origin == nil {
			return err
		}
		for _, in := range wanted[origin.Captures] {
			held, brought := v.place.Attempt <= in.until && (v.ended == 0 || v.ended > in.until), origin == in
			if history {
				held, brought = v.from <= in.Date && in.Date <= v.to, v.from == in.Date
			}
			switch {
			case !held || slices.Contains(v.rejectedIn, in.Attempt) || f.fixed && origin == in:
			case brought || !c.ledger.byInput:
				c.count(in, day, values, tally{loadedRows: rows})
			default:
				c.count(in, day, values, tally{unchangedRows: rows})
			}
		}
		return nil
	})
}
