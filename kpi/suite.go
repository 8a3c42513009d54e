package kpi

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// A full test narrows each sample to sampleRows, and does not recompute one that stays above sampleLimit.
const sampleRows, sampleLimit = 20_000, 2_000_000

// Test runs all tests of these KPIs, and adds the results to the history. A feed's loads wait
// while its rows are tested. A test that fails is a result with Failures, and no error.
func (e *Engine) Test(ctx context.Context, kpis ...*project.KPI) (results []*control.KPITest, err error) {
	for _, feed := range e.project.Feeds {
		plans := slices.DeleteFunc(e.plansOf(feed), func(p *plan) bool { return !slices.Contains(kpis, p.KPI) })
		if len(plans) == 0 {
			continue
		}
		err := e.loader.Feeds.Examine(ctx, feed, func(reader feedtable.Reader) error {
			state, err := reader.Published(ctx, feed)
			if err != nil {
				return err
			}
			found, err := e.testFeed(ctx, plans, state)
			results = append(results, found...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for _, k := range kpis {
		found, err := e.testExamples(ctx, k)
		if err != nil {
			return nil, err
		}
		results = append(results, found...)
	}
	place := func(result *control.KPITest) int {
		return slices.IndexFunc(kpis, func(k *project.KPI) bool { return k.Name == result.KPI })
	}
	slices.SortStableFunc(results, func(a, b *control.KPITest) int { return place(a) - place(b) })
	return results, e.stores.Control.SaveKPITests(ctx, results)
}

func (e *Engine) testFeed(ctx context.Context, plans []*plan, state feedtable.Contents) ([]*control.KPITest, error) {
	feed := plans[0].Feed
	results, err := judgeFeed(ctx, plans, func(ctx context.Context, v *verdict) error { return e.historyAgrees(ctx, v, feed, state) })
	if err != nil {
		return nil, err
	}
	for _, p := range plans {
		if err := e.Check(ctx, p.KPI); err != nil {
			return nil, err
		}
		x := e.newTestRun(p, e.viewOf(state))
		if err := x.drawAll(func(x *testRun) error { return x.drawFromHistory(ctx) }); err != nil {
			return nil, fmt.Errorf("sample KPI %q: %w", p.Name, err)
		}
		found, err := x.runTests(ctx,
			test{rollupTest, x.rollupEqualsDetail},
			test{partsTest, x.partsAddUp},
			test{referenceTest, func(ctx context.Context, v *verdict) error { return x.referenceAgrees(ctx, v, sampleLimit) }},
			test{boundsTest, func(ctx context.Context, v *verdict) error { return x.withinBounds(ctx, v, feed, nil) }})
		if err != nil {
			return nil, err
		}
		results = append(results, found...)
	}
	return results, nil
}

// drawFromHistory samples a period of each grain: the newest day, and the others by chance.
// Each is cut by no dimension, by all, and by two single ones and their pair, which take turns.
func (x *testRun) drawFromHistory(ctx context.Context) error {
	counts, err := x.dayCounts(ctx, x.rowsByDay(x.own().rows))
	days := slices.SortedFunc(maps.Keys(counts), time.Time.Compare)
	measures := x.measuresWhere(func(l leaf) bool { return !l.aggregate.varies })
	if err != nil || len(days) == 0 || len(measures) == 0 {
		return err
	}
	random, names := rand.New(rand.NewPCG(uint64(x.own().snapshot.Mark), 0)), x.dimensionNames()
	for turn, grain := range project.Grains {
		date := days[random.IntN(len(days))]
		if grain == hour && !x.clock.Type.HasClock() {
			continue
		} else if grain == day {
			date = days[len(days)-1]
		}
		s, err := x.draw(ctx, x.own().rows, date, grain, measures, sampleRows)
		if err != nil {
			return err
		} else if s == nil {
			continue
		}
		s.cuts, x.samples = [][]string{nil}, append(x.samples, s)
		if len(names) == 0 {
			continue
		}
		first, second := names[2*turn%len(names)], names[(2*turn+1)%len(names)]
		for _, cut := range [][]string{names, {first}, {second}, slices.Compact([]string{first, second})} {
			if !slices.ContainsFunc(s.cuts, func(old []string) bool { return slices.Equal(old, cut) }) {
				s.cuts = append(s.cuts, cut)
			}
		}
	}
	return nil
}
