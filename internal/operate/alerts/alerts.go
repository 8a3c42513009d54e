// Package alerts lists the alerts of KPIs, and tells people of each once, and once more when it is over.
//
// An alert is always worked out from the rows as they stand, so late files and undos need no care of their own.
// Only what has been told is stored.
package alerts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers/query"
)

// The states of an alert.
const (
	Firing    = "firing"
	Recovered = "recovered"
)

// awaitedDays is how far back a delivery can be whose deadline has not passed.
const awaitedDays = 300

// Reader judges a project's alerts. It changes nothing.
type Reader struct {
	KPIs *kpi.Engine
	Rows query.Reader
	Days days.Reader
}

// Raised is a period in which a group was past an alert's threshold.
type Raised struct {
	KPI   *project.KPI
	Alert *project.Alert
	Group []export.Value
	kpi.Judgement
	// State is Recovered once a later period of the group is within the thresholds.
	State string
	// Different is set if the branches computed the measure differently in the period.
	Different bool
}

// Threshold is the one that the value is past.
func (r Raised) Threshold() export.Value { return export.Number(threshold(r.Alert, r.Side).String()) }

func threshold(a *project.Alert, side kpi.Side) *project.Number {
	if side == kpi.Below {
		return a.Min
	}
	return a.Max
}

// List gives the newest periods first. Under a scope, it has the alerts that are split by each of the scope's columns:
// any other is about rows outside the scope too.
func (r Reader) List(ctx context.Context, kpis []*project.KPI, asked days.Range, scope map[string][]string) (all []Raised, err error) {
	branches, err := r.KPIs.Divergence(ctx)
	if err != nil {
		return nil, err
	}
	for _, k := range kpis {
		for _, a := range k.Alerts {
			if !splitBy(a, scope) {
				continue
			}
			watched, err := r.watch(ctx, k, a, kpi.Watch{From: asked.From, To: asked.To, Scope: scope})
			if err != nil {
				return nil, err
			}
			for _, s := range watched.Series {
				state := Firing
				for _, j := range slices.Backward(s.Judgements) {
					if j.Side == kpi.Within {
						state = Recovered
					} else if j.Raised && !j.Start.Before(watched.From) && j.Start.Before(watched.To) {
						all = append(all, Raised{k, a, s.Group, j, state, branches.In(r.KPIs.BasisOf(k, a, j)) != nil})
					}
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Raised) int {
		return cmp.Or(b.Start.Compare(a.Start), cmp.Compare(a.KPI.Name, b.KPI.Name), cmp.Compare(a.Alert.Name, b.Alert.Name), slices.Compare(texts(a.Group), texts(b.Group)))
	})
	return all, nil
}

func splitBy(a *project.Alert, scope map[string][]string) bool {
	for column := range scope {
		if !slices.Contains(a.By, column) {
			return false
		}
	}
	return true
}

func texts(values []export.Value) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = value.Text
	}
	return all
}

func (r Reader) watch(ctx context.Context, k *project.KPI, a *project.Alert, asked kpi.Watch) (watched *kpi.Watched, err error) {
	if asked.Awaited, err = r.awaited(ctx, k); err == nil {
		watched, err = r.KPIs.Watch(ctx, k, a, asked)
	}
	if err != nil {
		return nil, fmt.Errorf("alert %q of KPI %q: %w", a.Name, k.Name, err)
	}
	return watched, nil
}

// awaited lists the days that lack a delivery to a KPI's feeds, or to their inputs, whose deadline has not passed.
func (r Reader) awaited(ctx context.Context, k *project.KPI) (awaited []time.Time, err error) {
	feeds := k.Reads()
	for i := 0; i < len(feeds); i++ {
		feeds = append(feeds, slices.DeleteFunc(slices.Clone(feeds[i].Inputs()), func(f *project.Feed) bool { return slices.Contains(feeds, f) })...)
	}
	records, err := r.Days.Records(ctx, slices.DeleteFunc(feeds, func(f *project.Feed) bool { return !f.ByDate() }), false)
	now := time.Now().In(k.Feed.Zone)
	for back := awaitedDays; back >= 0 && records != nil; back-- {
		day := days.Add(now.Format(time.DateOnly), -back)
		if slices.ContainsFunc(records, func(record *days.Record) bool {
			return slices.ContainsFunc(record.On(day, now), func(d days.Day) bool { return d.Due && d.State == days.NotDue })
		}) {
			awaited = append(awaited, days.Parse(day))
		}
	}
	return awaited, err
}
