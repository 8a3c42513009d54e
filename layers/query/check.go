package query

import (
	"context"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/internal/planner"
	"github.com/decant-etl/decant/layers/transform"
)

// Check reports, as a *project.Error, what is wrong in a feed's file, and a change to it that its stored rows do not allow.
func (r Reader) Check(ctx context.Context, feed *project.Feed) error {
	return planner.Planner{Reader: r.Feeds}.Check(ctx, feed)
}

// CheckRule reports, as a *project.Error, an expression of an audit's rule that ClickHouse cannot use.
func (r Reader) CheckRule(ctx context.Context, rule *project.AuditRule) error {
	sql := rule.Find.Text
	for _, value := range rule.Fix {
		sql += " " + value.Text
	}
	ctx, err := r.AsDefined(ctx, r.NamedIn(sql)...)
	if err != nil {
		return err
	}
	for _, value := range rule.Fix {
		if _, err := r.Feeds.Warehouse.TypeOf(ctx, *value, rule.Feed.Fields); err != nil {
			return err
		} else if column := transform.StepOnMasked(rule.Feed); column != "" {
			return project.Fault(value.At, "check.fix_reads_masked", "feed", rule.Feed.Name, "column", column)
		}
	}
	return r.Feeds.Warehouse.CheckCondition(ctx, rule.Find, rule.Feed.Fields)
}
