package layers

import (
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/replay"
)

// Audited is what a rule found in one period.
type Audited struct {
	// Found counts the faulty rows before the fix, and Left after it.
	Found, Left int64
	// Fix is nil unless a batch was made.
	Fix *control.Batch
}

// ApplyRule counts a period's faulty rows and, with mend, takes them through the feed's whole path with the rule's fix, as one batch.
// A fix that is published counts as done for every row that had been loaded by then, until it is undone. CheckRule must have passed.
func (l *Loader) ApplyRule(ctx context.Context, check string, rule *project.AuditRule, period *project.Period, mend bool) (result Audited, err error) {
	named := l.Rows.NamedIn(rule.Find.Text)
	if err := l.Feeds.CatchUp(ctx, named...); err != nil {
		return result, err
	}
	count := func(ctx context.Context, c *feedtx.Locked) error {
		if err := feedtable.RefuseArchived(c.Feed, c.Snapshot(), feedtable.Between(period.First, period.Last)); err != nil {
			return err
		}
		ctx, err := l.Rows.AsDefined(ctx, named...)
		if err == nil {
			result.Left, err = c.Warehouse.Count(ctx, "("+replay.Faulty(c, rule, period)+")")
		}
		return err
	}
	err = l.Feeds.WithoutLocks().WithMigrated(ctx, rule.Feed, count)
	if result.Found = result.Left; err != nil || result.Found == 0 || !mend || len(rule.Fix) == 0 {
		return result, err
	}
	err = l.Feeds.WithMigrated(ctx, rule.Feed, func(ctx context.Context, c *feedtx.Locked) (err error) {
		if err := l.permitFix(ctx, c, check, rule, period); err != nil {
			return err
		}
		if result.Fix, err = l.replayer(c).Fix(ctx, strings.Join([]string{check, period.Name, rule.Name}, "/"), rule, period); err != nil {
			return err
		}
		return count(ctx, c)
	})
	return result, err
}

// permitFix shows the rule and the number of its rows, and pins which rows those are.
func (l *Loader) permitFix(ctx context.Context, c *feedtx.Locked, check string, rule *project.AuditRule, period *project.Period) error {
	return l.permit(ctx, project.ApproveCorrection, c.Feed, func(e *control.Effect) error {
		ctx, err := l.Rows.AsDefined(ctx, l.Rows.NamedIn(rule.Find.Text)...)
		if err != nil {
			return err
		}
		var rows, sum uint64
		err = c.Warehouse.One(ctx, "SELECT count(), sum(cityHash64(_attempt, _row)) FROM ("+replay.Faulty(c, rule, period)+")", &rows, &sum)
		change := control.Difference{Key: rule.Find.Text, After: map[string]string{}}
		for column, value := range rule.Fix {
			change.After[column] = value.Text
		}
		e.Add(change)
		e.Pin(fmt.Sprint(sum))
		e.Summary = message.Text("approval.check", "feed", c.Feed.Name, "rows", rows, "check", check, "rule", rule.Name, "period", period.Name)
		return err
	})
}
