package kpi

import (
	"context"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// maxFailures is how many failures of one test are spelled out.
const maxFailures = 10

// verdict gathers the findings of one test.
type verdict struct {
	*control.KPITest
	unlisted int64
}

// judge runs one test. An error means that it could not be run, and is no failure.
func judge(ctx context.Context, kpi, name string, test func(context.Context, *verdict) error) (*control.KPITest, error) {
	v := &verdict{KPITest: &control.KPITest{KPI: kpi, Test: name, RanAt: time.Now()}}
	if err := test(ctx, v); err != nil {
		return nil, fmt.Errorf("test %q of %q: %w", name, kpi, err)
	}
	v.Seconds = time.Since(v.RanAt).Round(time.Millisecond).Seconds()
	if v.unlisted > 0 {
		v.Failures = append(v.Failures, message.Text("kpitest.more_failures", "count", v.unlisted))
	}
	return v.KPITest, nil
}

func (v *verdict) fail(code message.Code, args ...any) {
	if len(v.Failures) == maxFailures {
		v.unlisted++
		return
	}
	// PostgreSQL stores no NUL, and a dimension's value may hold one.
	v.Failures = append(v.Failures, export.Printable(message.Text(code, args...)))
}

// expect counts one comparison of two figures, each with the words for where it comes from.
func (v *verdict) expect(holds bool, place, measure, first string, a figure, second string, b figure) {
	v.Checked++
	if !holds {
		v.fail("kpitest.figures_differ", "place", place, "measure", measure, "first", a, "first_source", first, "second", b, "second_source", second)
	}
}

// placeOf names a period and the values of some dimensions.
func placeOf(period string, dimensions []string, values []figure) string {
	parts := []string{period}
	for i, value := range values {
		parts = append(parts, fmt.Sprintf("%s=%s", dimensions[i], value))
	}
	return list(parts...)
}

// judgeFeed runs the test of control totals once, and gives its result for each KPI of the feed.
func judgeFeed(ctx context.Context, plans []*plan, test func(context.Context, *verdict) error) (results []*control.KPITest, err error) {
	shared, err := judge(ctx, plans[0].Name, totalsTest, test)
	for i := 0; i < len(plans) && err == nil; i++ {
		results = append(results, new(*shared))
		results[i].KPI = plans[i].Name
	}
	return results, err
}
