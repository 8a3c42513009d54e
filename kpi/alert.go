package kpi

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// watchedPeriods are judged when no first day is asked for.
const watchedPeriods = 48

// Side is where a value lies, seen from an alert's thresholds.
type Side uint8

// A value is Unsettled when it is past no threshold that counts yet, but its period is not complete.
const (
	Unsettled Side = iota
	Within
	Above
	Below
)

// Judgement is one group's value in one period.
type Judgement struct {
	// Period is written as in an answer. It lasts from Start until End.
	Period     string
	Start, End time.Time
	Value      export.Value
	Side       Side
	// Raised is set once the value has been past the threshold for as many periods as the alert asks.
	Raised bool

	running int
}

// Series has a group's judgements in order. Of those in a row that are Within, it has only the first and the last.
type Series struct {
	// Key tells the group from all others, in any answer.
	Key        string
	Group      []export.Value
	Judgements []Judgement
}

// Watch asks how an alert stands.
type Watch struct {
	// From and To are days, both included. By default they are the last periods that have rows.
	From, To string
	Scope    map[string][]string
	// Awaited are the days for which a delivery is still to come, in order.
	Awaited []time.Time
}

// Watched is what a Watch gives. Its series go on past To for as long as it takes to tell whether an alert is over.
type Watched struct {
	Series []*Series
	// From and To enclose the periods that were asked for. Previous is the start of the one before the last with rows.
	From, To, Previous time.Time
	// Horizon is where the rows end, or now if that is earlier.
	Horizon time.Time
}

// Watch judges an alert's periods as a bound would, from one snapshot of each feed. It stores nothing.
func (e *Engine) Watch(ctx context.Context, k *project.KPI, alert *project.Alert, asked Watch) (*Watched, error) {
	const triesWithRollups = 3
	for try := 0; ; try++ {
		w := &watcher{testRun: &testRun{reading: e.newReading(), plan: e.plans[k]}, alert: alert, asked: asked, series: map[string]*Series{}}
		w.mostRows, w.usable = int(e.project.MaxAnswerRows), func(view) bool { return try < triesWithRollups }
		if err := w.run(ctx); !errors.Is(err, errRetired) {
			return &w.Watched, err
		}
	}
}

type watcher struct {
	*testRun
	Watched
	alert *project.Alert
	asked Watch
	// own is the time in which the KPI has rows.
	own    span
	series map[string]*Series
}

func (w *watcher) run(ctx context.Context) error {
	selection, err := parseSelection(Request{From: w.asked.From, To: w.asked.To}, w.now)
	if err != nil {
		return err
	}
	extents, grain := map[*plan]span{}, w.alert.Grain
	all, err := w.extentOf(ctx, &w.alert.Bound, extents)
	if err != nil || all.empty() {
		return err
	}
	w.own, w.Horizon = extents[w.plan], earlier(all.to, w.now)
	if since, err := time.Parse(time.DateOnly, w.alert.Since); err == nil {
		all.from = later(all.from, w.dayOf(since).from)
	}
	last := earlier(all.last(), w.now)
	all = span{periodOf(grain, all.from, 0).from, periodOf(grain, last, 0).to}
	if w.Previous = periodOf(grain, last, -1).from; !selection.to.IsZero() {
		last = earlier(last, selection.last())
	}
	w.From, w.To = periodOf(grain, last, 1-watchedPeriods).from, periodOf(grain, last, 0).to
	if !selection.from.IsZero() {
		w.From = periodOf(grain, selection.from, 0).from
	}
	all.from = later(all.from, periodOf(grain, w.From, 1-w.alert.Periods).from)
	return w.judgeAll(ctx, all)
}

// judgeAll takes as many periods at a time as fit into an answer.
func (w *watcher) judgeAll(ctx context.Context, rest span) error {
	for count := 20 * watchedPeriods; !rest.empty() && (rest.from.Before(w.To) || slices.ContainsFunc(w.Series, w.lasts)); {
		part := span{rest.from, earlier(rest.to, periodOf(w.alert.Grain, rest.from, count).from)}
		if rest.from.Before(w.To) {
			part.to = earlier(part.to, w.To)
		}
		request := requestFor(&w.alert.Bound, part)
		request.Scope = w.asked.Scope
		res, err := w.askPastArchive(ctx, request)
		if errors.Is(err, errTooLarge) && count > 1 {
			count = max(1, count/4)
			continue
		} else if err == nil && res != nil {
			w.judge(res)
			err = w.refuseForeignHashes(res.query)
		}
		if err != nil {
			return err
		}
		rest.from = part.to
	}
	return nil
}

// lasts tells whether an alert that was raised in the periods asked for has not ended yet.
func (w *watcher) lasts(s *Series) bool {
	for _, j := range slices.Backward(s.Judgements) {
		if j.Side == Within || j.Raised && j.Start.Before(w.To) {
			return j.Raised
		}
	}
	return false
}

func (w *watcher) isWhole(s span) bool {
	return w.own.covers(s) && !w.readsAny([]span{s}, []project.Window{{}}, w.asked.Awaited)
}

func (w *watcher) judge(res *result) {
	b := &w.alert.Bound
	for _, r := range res.rows {
		_, value, complete := boundedValue(b, res, r, w.isWhole)
		if value.exact == nil {
			continue
		}
		j := Judgement{Period: r.slot.start(b.Grain), Start: r.slot.period.from, End: r.slot.period.to, Value: value.shown}
		switch {
		case b.Max != nil && value.exact.Cmp(b.Max.Rat()) > 0:
			j.Side = Above
		case complete && b.Min != nil && value.exact.Cmp(b.Min.Rat()) < 0:
			j.Side = Below
		case complete:
			j.Side = Within
		}
		w.seriesOf(r.group).add(j, w.alert.Periods)
	}
}

func (w *watcher) seriesOf(g *group) *Series {
	if w.series[g.key] == nil {
		s := &Series{Key: g.key}
		for at := range g.values {
			s.Group = append(s.Group, g.value(at))
		}
		w.series[g.key], w.Series = s, append(w.Series, s)
	}
	return w.series[g.key]
}

func (s *Series) add(j Judgement, periods int) {
	n := len(s.Judgements)
	switch {
	case j.Side == Above || j.Side == Below:
		if j.running = 1; n > 0 && s.Judgements[n-1].Side == j.Side && s.Judgements[n-1].End.Equal(j.Start) {
			j.running += s.Judgements[n-1].running
		}
		j.Raised = j.running >= periods
	case j.Side == Within && n > 1 && s.Judgements[n-1].Side == Within && s.Judgements[n-2].Side == Within:
		s.Judgements = s.Judgements[:n-1]
	}
	s.Judgements = append(s.Judgements, j)
}
