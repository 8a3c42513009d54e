package kpi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// view is one state of a feed: a published one, or the one that a staged change would bring.
type view struct {
	// rows is a parenthesised query.
	rows     string
	snapshot control.Snapshot
	dw       string
	// staged is the change whose rollup layers are still in its scratch tables, or nil.
	staged *feedtx.Change
	// locked is set when the feed's lock is held, so that nothing of the view can be dropped.
	locked bool
}

// rollup is not found when the KPI has changed since the feed was last loaded.
func (v view) rollup(p *plan) (rollup control.Rollup, found bool) {
	rollup, found = v.snapshot.Rollups[p.digest]
	return rollup, found && rollup.Floor == v.snapshot.Floor
}

// reading asks all its questions of one state of each feed, and at one moment.
type reading struct {
	*Engine
	now   time.Time
	views map[*project.Feed]view
	days  map[daysKey]feedDays
	// usable tells whether a view's rollups may be read.
	usable func(view) bool
	// mostRows bounds an answer of usual width.
	mostRows int
	// onlyShown is set when no test will compare the exact numbers.
	onlyShown  bool
	statements []string
}

func (e *Engine) newReading() *reading {
	return &reading{
		Engine: e, now: e.now().In(e.project.Zone), mostRows: testRows,
		views: map[*project.Feed]view{}, days: map[daysKey]feedDays{}, usable: func(view) bool { return true },
	}
}

func (e *Engine) viewOf(c feedtable.Contents) view {
	return view{rows: c.Rows(), snapshot: c.Snapshot, dw: e.warehouse.DW}
}

// view takes the state that is published at its first call for a feed.
func (r *reading) view(ctx context.Context, feed *project.Feed) (view, error) {
	if _, taken := r.views[feed]; !taken {
		contents, err := r.loader.Feeds.Reader.Published(ctx, feed)
		if err != nil {
			return view{}, err
		}
		r.views[feed] = r.viewOf(contents)
	}
	return r.views[feed], nil
}

func (r *reading) hasRollup(p *plan) bool {
	_, found := r.views[p.Feed].rollup(p)
	return found && r.usable(r.views[p.Feed])
}

// errRetired means that layers of a rollup were replaced, or rows archived, which may have been dropped under the query.
var errRetired = message.Error("kpi.rollup_changed")

// selectFrom runs a statement over a KPI's rollup or, without fromRollup, over its rows alone.
func (r *reading) selectFrom(ctx context.Context, p *plan, fromRollup bool, sql string, params warehouse.Params, w export.Writer) error {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(params)) {
		fmt.Fprintf(&text, "SET param_%s = %s;\n", name, warehouse.Text(params[name]))
	}
	r.statements = append(r.statements, text.String()+sql+";")
	if fromRollup {
		// The sort key already picks the cells, so reading each part in two steps would only cost time.
		ctx = warehouse.With(ctx, warehouse.Settings{"optimize_move_to_prewhere": "0"})
	}
	err := r.warehouse.Select(ctx, sql, params, w)
	v := r.views[p.Feed]
	if v.locked {
		return err
	}
	const unknownTable = 60
	if refusal, ok := errors.AsType[*warehouse.Error](err); ok && fromRollup && refusal.Code == unknownTable {
		return errRetired
	} else if err != nil {
		return err
	}
	states, err := r.stores.Control.Feeds(ctx)
	now := states[p.Feed.Name].Snapshot
	retired := func(p *plan) bool { return !keepsLayers(v.snapshot.Rollups[p.digest], now.Rollups[p.digest]) }
	if err == nil && (now.Removals != v.snapshot.Removals || fromRollup && slices.ContainsFunc(p.withCompanions(), retired)) {
		return errRetired
	}
	return err
}

// daysQuery selects the _day of each of a KPI's cells, or else of its rows.
func (r *reading) daysQuery(ctx context.Context, p *plan) (string, error) {
	v := r.views[p.Feed]
	if r.hasRollup(p) {
		return fmt.Sprintf("SELECT _start AS _day FROM %s WHERE NOT _monthly", v.cells(p, nil)), nil
	}
	return fmt.Sprintf("SELECT %s AS _day FROM %s", p.day, p.counted(v.rows)), p.check(ctx, r.Engine, nil)
}

// extent is the time from the first to the last day on which the KPIs have rows or, if they have balances, their feeds have.
func (r *reading) extent(ctx context.Context, plans ...*plan) (extent span, err error) {
	for _, p := range plans {
		if p.hasBalances() {
			days, err := r.feedDays(ctx, p)
			if err != nil {
				return extent, err
			} else if len(days) > 0 {
				extent = extent.including(days.extent())
			}
		}
		v, fromRollup := r.views[p.Feed], r.hasRollup(p)
		days, err := r.daysQuery(ctx, p)
		if err != nil {
			return extent, err
		}
		var ends export.Table
		if err := r.selectFrom(ctx, p, fromRollup, "SELECT min(_day), max(_day) FROM ("+days+") HAVING count() > 0", nil, &ends); err != nil {
			return extent, err
		}
		for _, row := range ends.Rows {
			found, err := parseSelection(Request{From: row[0].Text, To: row[1].Text}, r.now)
			if err != nil {
				return extent, err
			}
			extent = extent.including(found)
		}
		for _, month := range v.lacking(p, fromRollup) {
			extent = extent.including(p.spanOf(month))
		}
	}
	return extent, nil
}
