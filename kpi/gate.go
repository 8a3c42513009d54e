package kpi

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// The gate narrows its sample to quickSampleRows, and leaves one that stays above quickSampleLimit to `kpi test`.
const quickSampleRows, quickSampleLimit = 2000, 20_000

// referenceLimit is the largest sample that the gate computes again. A stream's day fills up by the second,
// so only each tenth of its batches pays for a sample that could not be narrowed.
func referenceLimit(change *feedtx.Change) int64 {
	if change.Alert != nil && change.After.Mark%(quickSampleLimit/quickSampleRows) != 0 {
		return quickSampleRows
	}
	return quickSampleLimit
}

// Test runs the quick tests on the feed as the change would leave it. They read the days that it touches.
func (k maintainer) Test(ctx context.Context, change *feedtx.Change) (reasons []string, err error) {
	plans := k.plansOf(change.Feed)
	if len(plans) == 0 {
		return nil, nil
	}
	changed, err := change.Days(ctx, k.warehouse)
	if err != nil {
		return nil, err
	}
	results, err := judgeFeed(ctx, plans, func(ctx context.Context, v *verdict) error {
		if change.Added == "" {
			return nil
		}
		files := make([]*control.File, len(change.Batch.Files))
		for i, file := range change.Batch.Files {
			files[i] = new(*file)
			files[i].Batch, files[i].Attempt, files[i].Number = change.Batch.ID, change.After.Mark, uint32(i)
		}
		return k.totalsAgree(ctx, v, change.Feed, change.Added, files, nil, nil)
	})
	var more []*control.KPITest
	for i := 0; i < len(plans) && len(changed) > 0 && err == nil; i++ {
		more, err = k.testChange(ctx, plans[i], change)
		results = append(results, more...)
	}
	// A history's delivery brings a day of balances, also if it changes no row.
	if (len(changed) > 0 || change.Feed.Load == project.SCD2) && err == nil {
		more, err = k.testBounds(ctx, change)
		results = append(results, more...)
	}
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		result.Batch = change.Batch.ID
		if len(result.Failures) > 0 {
			reason := message.Text("kpi.test_failed", "kpi", result.KPI, "test", result.Test, "failure", result.Failures[0])
			if result.Test == boundsTest && change.Alert != nil {
				change.Alert(reason)
			} else {
				reasons = append(reasons, reason)
			}
		}
	}
	if change.DryRun {
		return reasons, nil
	}
	return reasons, k.stores.Control.SaveKPITests(ctx, results)
}

func (k maintainer) testChange(ctx context.Context, p *plan, change *feedtx.Change) ([]*control.KPITest, error) {
	x := k.newTestRun(p, k.stagedView(change))
	// The conditions of a rollup were checked before it was built.
	if !x.hasRollup(p) {
		if err := p.check(ctx, k.Engine, nil); err != nil {
			return nil, err
		}
	}
	if err := x.drawAll(func(x *testRun) error { return x.drawFromChange(ctx, change) }); err != nil {
		return nil, fmt.Errorf("sample KPI %q: %w", p.Name, err)
	}
	onChangedDays := func(check func(ctx context.Context, v *verdict, x *testRun, changed []feedtx.ChangedDay) error) func(context.Context, *verdict) error {
		return func(ctx context.Context, v *verdict) error {
			return x.eachRollup(func(x *testRun) error {
				changed, err := x.changedDays(ctx, x.warehouse, change)
				if err != nil || len(changed) == 0 {
					return err
				}
				return check(ctx, v, x, changed)
			})
		}
	}
	return x.runTests(ctx,
		test{rollupTest, onChangedDays(func(ctx context.Context, v *verdict, x *testRun, changed []feedtx.ChangedDay) error {
			return x.rollupFollows(ctx, v, change, changed)
		})},
		test{partsTest, onChangedDays(func(ctx context.Context, v *verdict, x *testRun, changed []feedtx.ChangedDay) error {
			return x.monthsAddUp(ctx, v, nil, daysOf(changed))
		})},
		test{referenceTest, func(ctx context.Context, v *verdict) error { return x.referenceAgrees(ctx, v, referenceLimit(change)) }})
}

func daysOf(changed []feedtx.ChangedDay) (days []time.Time) {
	for _, d := range changed {
		days = append(days, d.Day)
	}
	return days
}

// drawFromChange samples a day, or else an hour, that gains rows, for the measures that read only that.
func (x *testRun) drawFromChange(ctx context.Context, change *feedtx.Change) error {
	changed, err := x.changedDays(ctx, x.warehouse, change)
	if err != nil {
		return err
	}
	grown := slices.DeleteFunc(slices.Clone(changed), func(d feedtx.ChangedDay) bool { return d.Added == 0 })
	measures := x.measuresWhere(func(l leaf) bool {
		return l.window == project.Window{} && l.aggregate.plan.Feed == x.Feed && !l.aggregate.varies
	})
	if len(grown) == 0 || len(measures) == 0 {
		return nil
	}
	date := grown[int(change.After.Mark)%len(grown)].Day
	s, err := x.draw(ctx, change.Added, date, day, measures, quickSampleRows)
	if s != nil && s.rows > quickSampleLimit && x.clock.Type.HasClock() {
		s, err = x.draw(ctx, change.Added, date, hour, measures, quickSampleRows)
	}
	if s != nil {
		s.cuts, x.samples = [][]string{nil}, []*sample{s}
	}
	return err
}
