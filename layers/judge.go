package layers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// judge writes a verdict for each row that is not simply loaded. Later passes go by the verdicts
// alone, so a rule that uses now() cannot judge one row in two ways.
func (a *attempt) judge(ctx context.Context) error {
	a.verdicts = a.scratch(a.warehouse.ODS, "verdicts")
	err := a.warehouse.Exec(ctx, createHeap(a.verdicts, "_row UInt64, _file UInt32, _verdict UInt8, _failed Array(UInt16)",
		"_met_attempt UInt32, _met_file UInt32, _met_row UInt64, _met_time "+warehouse.NullableType(TimeField(a.feed), a.feed.Zone)))
	if err != nil {
		return err
	}
	err = a.judgeRows(ctx)
	if _, thrown := errors.AsType[*warehouse.Error](err); thrown && a.feed.Source.HasMessages() && !a.feed.Load.Whole() {
		if err = a.isolate(ctx, err); err == nil {
			err = a.judgeRows(ctx)
		}
	}
	if err != nil {
		return err
	}
	if err := a.numberKeys(ctx); err != nil {
		return err
	}
	if a.batch.Kind.Rewrites() {
		if err := a.vacate(ctx); err != nil {
			return err
		}
	}
	if err := a.withdraw(ctx); err != nil || len(a.feed.Key) == 0 {
		return err
	}
	return a.judgeKeys(ctx)
}

// judgeRows gives the verdicts that each row earns by itself.
func (a *attempt) judgeRows(ctx context.Context) error {
	verdictOf, failed := "_fault", "[]"
	if checks := a.plan.checks; len(checks) > 0 {
		bySeverity := slices.SortedStableFunc(slices.Values(checks), func(x, y check) int { return cmp.Compare(x.verdict, y.verdict) })
		verdictOf = fmt.Sprintf("multiIf(_fault != 0, _fault, %s, 0)",
			joinEach(bySeverity, func(c check) string { return fmt.Sprintf("%s, %d", c.flag, c.verdict) }))
		failed = fmt.Sprintf("arrayFilter((_n, _flag) -> _flag, range(1, %d), [%s])", len(checks)+1, joinEach(checks, func(c check) string { return c.flag }))
	}
	if err := errors.Join(a.vacateReread(ctx), a.overrule(ctx), a.refuseForeignKeys(ctx)); err != nil {
		return err
	}
	return a.warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (_row, _file, _verdict, _failed) SELECT _row, _file, %s AS _verdict, %s FROM %s WHERE _verdict != 0",
		a.verdicts, verdictOf, failed, a.plan.over(a.ods, "NOT "+a.judged("1"))))
}

// judged is SQL that tells whether a row of ODS_TMP has a verdict that meets a condition.
func (a *attempt) judged(condition string, args ...any) string {
	return fmt.Sprintf("_row IN (SELECT _row FROM %s WHERE %s)", a.verdicts, fmt.Sprintf(condition, args...))
}
