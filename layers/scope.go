package layers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const errOutOfScope = project.UsageError("a corrected row would lie outside your scope, or replace a row that does; none was taken")

// refuseOutOfScope keeps a person's corrections to the rows that they may see: those of the batch, whatever becomes of them, and those replaced.
func (a *attempt) refuseOutOfScope(ctx context.Context) error {
	if len(a.scope) == 0 {
		return nil
	}
	params := warehouse.Params{}
	rows, err := rowsInScope(a.feed, a.scope, params)
	if err != nil {
		return err
	}
	const outside = "SELECT 1 FROM %s WHERE NOT ifNull(%s, 0)"
	values := joinEach(slices.Collect(maps.Keys(a.scope)), func(name string) string {
		field, _ := a.feed.Field(name) // rowsInScope has found it
		return a.plan.stored(field) + " AS " + warehouse.Name(name)
	})
	query := fmt.Sprintf(outside, fmt.Sprintf("(SELECT %s FROM %s)", values, a.plan.over(a.ods, "1")), rows)
	for _, staged := range a.stagedTombstones() {
		query += " UNION ALL " + fmt.Sprintf(outside, a.entombed(staged.String()), rows)
	}
	return a.warehouse.Each(ctx, query, params, func(warehouse.Row) error { return errOutOfScope })
}

// rowsInScope is a condition on DW's columns: each has one of its texts.
func rowsInScope(feed *project.Feed, scope map[string][]string, params warehouse.Params) (string, error) {
	conditions := []string{"1"}
	for name, texts := range scope {
		if _, err := feed.Field(name); err != nil {
			return "", project.InParameter("where", err)
		}
		conditions = append(conditions, fmt.Sprintf("has([%s], ifNull(toString(%s), ''))", joinEach(texts, binder(params)), warehouse.Name(name)))
	}
	return strings.Join(conditions, " AND "), nil
}

// CountsInScope counts, of each of a feed's batches, the rows in a scope that DW and ODS_ERR still have. They go by the batch's attempt.
func (l *Loader) CountsInScope(ctx context.Context, feed *project.Feed, scope map[string][]string, batches []*control.Batch) (map[uint32]control.Counts, error) {
	contents, err := l.Published(ctx, feed)
	if err != nil {
		return nil, err
	}
	params, t, snapshot := warehouse.Params{}, contents.tables, contents.Snapshot
	rows, err := rowsInScope(feed, scope, params)
	if err != nil {
		return nil, err
	}
	rejects, err := l.rejectCondition(ctx, feed, RejectFilter{Scope: scope}, binder(params))
	if err != nil {
		return nil, err
	}
	attempts := "0"
	for _, b := range batches {
		attempts += fmt.Sprint(", ", b.Attempt)
	}
	counts := map[uint32]control.Counts{}
	err = l.warehouse.Each(ctx, fmt.Sprintf(`SELECT _attempt, toInt64(count()), toInt64(countIf(_fate = '')), toInt64(countIf(_fate = '%s')), toInt64(countIf(_fate = '%s')) FROM (
			SELECT _attempt, '' AS _fate FROM %s WHERE %s AND %s UNION ALL SELECT _attempt, toString(class) FROM (%s) WHERE %s
		) WHERE _attempt IN (%s) GROUP BY _attempt`,
		classDuplicate, classFiltered, t.from(t.rows), visible(snapshot, "_attempt", "_file"), rows, t.standingRejects(snapshot), rejects, attempts), params,
		func(row warehouse.Row) error {
			var attempt uint32
			var c control.Counts
			err := row.Scan(&attempt, &c.Read, &c.Loaded, &c.Duplicate, &c.Filtered)
			c.Rejected = c.Read - c.Explained()
			counts[attempt] = c
			return err
		})
	return counts, err
}
