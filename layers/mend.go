package layers

import (
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// CheckRule reports, as a *project.Error, an expression of an audit's rule that ClickHouse cannot use.
func (l *Loader) CheckRule(ctx context.Context, rule *project.AuditRule) error {
	sql := rule.Find.Text
	for _, value := range rule.Fix {
		sql += " " + value.Text
	}
	ctx, err := l.AsDefined(ctx, l.namedIn(sql)...)
	if err != nil {
		return err
	}
	for _, value := range rule.Fix {
		if _, err := l.warehouse.TypeOf(ctx, *value, rule.Feed.Fields); err != nil {
			return err
		} else if column := stepOnMasked(rule.Feed); column != "" {
			return &project.Error{At: value.At, Message: fmt.Sprintf("rows of %s cannot be fixed: a step of it reads %s, which DW has only masked", rule.Feed.Name, column)}
		}
	}
	return l.warehouse.CheckCondition(ctx, rule.Find, rule.Feed.Fields)
}

// faulty is a query for the rows of a period that a rule finds.
func (t tables) faulty(s control.Snapshot, rule *project.AuditRule, period *project.Period) string {
	return fmt.Sprintf("SELECT * FROM (%s AND %s) WHERE %s", t.liveRows(s, t.storedColumns()), withinDays(t.time(), period.First, period.Last), rule.Find.SQL())
}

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
	count := func(ctx context.Context, c *custody) error {
		if err := c.refuseArchived(between(period.First, period.Last)); err != nil {
			return err
		}
		ctx, err := l.AsDefined(ctx, l.namedIn(rule.Find.Text)...)
		if err == nil {
			result.Left, err = c.warehouse.Count(ctx, "("+c.faulty(c.snapshot(), rule, period)+")")
		}
		return err
	}
	err = l.WithoutLocks().withMigrated(ctx, rule.Feed, count)
	if result.Found = result.Left; err != nil || result.Found == 0 || !mend || len(rule.Fix) == 0 {
		return result, err
	}
	err = l.withMigrated(ctx, rule.Feed, func(ctx context.Context, c *custody) (err error) {
		if result.Fix, err = c.fix(ctx, strings.Join([]string{check, period.Name, rule.Name}, "/"), rule, period); err != nil {
			return err
		}
		return count(ctx, c)
	})
	return result, err
}

func (c *custody) fix(ctx context.Context, name string, rule *project.AuditRule, period *project.Period) (*control.Batch, error) {
	rows := c.faulty(c.snapshot(), rule, period)
	done, err := c.control.LastFix(ctx, c.feed.Name, name)
	if err != nil {
		return nil, err
	}
	heirs, err := c.heirsOf(ctx, rows)
	if err != nil {
		return nil, err
	}
	var newer []control.Place
	for _, heir := range heirs {
		if heir.Lineage.Origin.Attempt > done {
			newer = append(newer, heir.Lineage.Parent)
		}
	}
	batches, err := c.recycle(ctx, recycling{kind: control.KindFix, fingerprint: name, rows: c.rowsToRecycle(rows+" AND "+among("_attempt", "_file", newer), rule.Fix)})
	if len(batches) == 0 {
		return nil, err
	}
	return batches[0], err
}
