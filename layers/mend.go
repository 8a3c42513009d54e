package layers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
)

// CheckRule reports, as a *project.Error, an expression of an audit's rule that ClickHouse cannot use. It prepares the views that the rule reads.
func (l *Loader) CheckRule(ctx context.Context, rule *project.AuditRule) error {
	read := []*project.Feed{rule.Feed}
	for _, feed := range l.project.Feeds {
		names := func(e *project.Expression) bool { return slices.Contains(e.Names(), feed.Name) }
		if names(&rule.Find) || slices.ContainsFunc(slices.Collect(maps.Values(rule.Fix)), names) {
			read = append(read, feed)
		}
	}
	if _, err := l.Prepare(ctx, read...); err != nil {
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
	err = l.withFeed(ctx, rule.Feed, func(ctx context.Context, c *custody) (err error) {
		if err := c.refuseArchived(between(period.First, period.Last)); err != nil {
			return err
		}
		count := func() (int64, error) { return c.warehouse.Count(ctx, "("+c.faulty(c.snapshot(), rule, period)+")") }
		result.Found, err = count()
		if result.Left = result.Found; err != nil || result.Found == 0 || !mend || len(rule.Fix) == 0 {
			return err
		}
		if result.Fix, err = c.fix(ctx, strings.Join([]string{check, period.Name, rule.Name}, "/"), rule, period); err == nil && result.Fix != nil {
			result.Left, err = count()
		}
		return err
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
