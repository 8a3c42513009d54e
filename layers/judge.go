package layers

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

//go:embed sql/key_verdicts.sql
var keyVerdictsSQL string

var keyVerdicts = template.Must(template.New("key verdicts").Parse(keyVerdictsSQL))

// judge writes a verdict for each row that is not simply loaded. Later passes go by the verdicts
// alone, so a rule that uses now() cannot judge one row in two ways.
func (a *attempt) judge(ctx context.Context) error {
	a.verdicts = a.scratch(a.warehouse.ODS, "verdicts")
	err := a.warehouse.Exec(ctx, create(a.verdicts, fmt.Sprintf(`(_row UInt64, _file UInt32, _verdict UInt8, _failed Array(UInt16),
		_met_attempt UInt32, _met_file UInt32, _met_row UInt64, _met_time %s) ENGINE = MergeTree ORDER BY tuple() SETTINGS %s`,
		warehouse.NullableType(TimeField(a.feed), a.feed.Zone), unmerged)))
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
	if err := errors.Join(a.vacateReread(ctx), a.overrule(ctx)); err != nil {
		return err
	}
	return a.warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (_row, _file, _verdict, _failed) SELECT _row, _file, %s AS _verdict, %s FROM %s WHERE _verdict != 0",
		a.verdicts, verdictOf, failed, a.plan.over(a.ods, "NOT "+a.judged("1"))))
}

// judged is SQL that tells whether a row of ODS_TMP has a verdict that meets a condition.
func (a *attempt) judged(condition string, args ...any) string {
	return fmt.Sprintf("_row IN (SELECT _row FROM %s WHERE %s)", a.verdicts, fmt.Sprintf(condition, args...))
}

// hasHistory tells whether DW may hold rows that the batch has to reckon with.
func (a *attempt) hasHistory() bool {
	return a.before.Mark >= max(1, a.before.Floor) && a.batch.Mode != project.Replace
}

func (a *attempt) judgeKeys(ctx context.Context) error {
	all := a.plan.over(a.ods, "1")
	met := fmt.Sprintf("(SELECT * FROM %s WHERE 0)", a.keys)
	if a.hasHistory() {
		// History is searched for the batch's keys, and never the other way round: it is far larger.
		table := a.scratch(a.warehouse.ODS, "met")
		met = table.String()
		err := a.warehouse.Exec(ctx, fmt.Sprintf(
			"CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() SETTINGS %s AS %s AND toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s)",
			table, unmerged, a.liveKeys(a.before, a.stagedTombstones()...), all))
		if err != nil {
			return err
		}
	}
	var statement strings.Builder
	err := keyVerdicts.Execute(&statement, struct {
		Verdicts                                warehouse.Table
		Attempt                                 uint32
		Origin, Order, All, Sound, Met, RowHash string
		Updating, LastLeads                     bool
		Conflict, Duplicate, Unchanged, Updates verdict
	}{
		a.verdicts, a.number, a.origin.place(), a.origin.order(), all, a.plan.over(a.ods, "NOT "+a.judged("1")), met, a.plan.rowHash(),
		a.batch.Mode.LatestWins(), a.lastRowLeads(), conflict, duplicate, unchanged, updates,
	})
	if err != nil {
		return err
	}
	return a.warehouse.Exec(ctx, statement.String())
}

// lastRowLeads tells whether a later row of a key overtakes an earlier one in the same batch.
// In a dictionary it does not: two rows for one key are a fault there.
func (a *attempt) lastRowLeads() bool { return a.batch.Mode.LatestWins() && !a.feed.Dictionary }
