package layers

import (
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// RejectTally is how many rejects of one day had one problem. A reject with several counts under each.
type RejectTally struct {
	Feed   string `json:"feed"`
	Day    string `json:"day"`
	Class  string `json:"class"`
	Column string `json:"column"`
	Rule   string `json:"rule"`
	Rows   int64  `json:"rows"`
	// First counts each reject once only, under its first problem.
	First int64 `json:"first" doc:"The rejects whose first problem this is. These add up to the number of rejects."`
}

// TallyRejects sums up the rejects that a filter keeps, by the row's own day or by that of its load.
func (l *Loader) TallyRejects(ctx context.Context, feed *project.Feed, filter RejectFilter, byLoad bool) (tallies []RejectTally, err error) {
	params := warehouse.Params{}
	from, err := l.rejectsOf(ctx, feed, filter, params)
	if err != nil || from == "" {
		return nil, err
	}
	at := map[bool]string{true: "loaded_at", false: rejectTime}[byLoad]
	err = l.warehouse.Each(ctx, fmt.Sprintf(`SELECT toString(toDate32(%s, %s)), toString(class), _problem.1, _problem.2, toInt64(count()), toInt64(countIf(_number <= 1))
		FROM (%s) LEFT ARRAY JOIN problems AS _problem, arrayEnumerate(problems) AS _number GROUP BY ALL ORDER BY ALL`,
		at, warehouse.Text(feed.Zone.String()), from), params, func(row warehouse.Row) error {
		t := RejectTally{Feed: feed.Name}
		err := row.Scan(&t.Day, &t.Class, &t.Column, &t.Rule, &t.Rows, &t.First)
		tallies = append(tallies, t)
		return err
	})
	return tallies, err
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

// RowFilter narrows a feed's published rows.
type RowFilter struct {
	// Batch asks for the rows behind one of its counts, in place of the published ones. Without a Fate, those are the loaded.
	Batch *control.Batch
	Fate  Fate
	// Values and Scope each have the texts that a column may have.
	Values, Scope map[string][]string
	Offset, Limit int
}

// ListRows writes published rows, a dictionary's by key and a feed's as they were read. It leaves w open.
func (l *Loader) ListRows(ctx context.Context, feed *project.Feed, filter RowFilter, w export.Writer) error {
	snapshot, err := l.Published(ctx, feed)
	if err != nil {
		return err
	}
	params, order := warehouse.Params{}, "_attempt, _row"
	condition, err := rowsInScope(feed, filter.Values, params)
	if err != nil {
		return err
	}
	inScope, err := rowsInScope(feed, filter.Scope, params)
	if err != nil {
		return err
	}
	rows := Rows(l.warehouse.Databases, feed, snapshot)
	if filter.Batch != nil {
		if rows, err = l.rowsBehind(ctx, feed, snapshot, filter.Batch, filter.Fate); err != nil {
			return err
		}
	} else if feed.Dictionary {
		order = warehouse.Names(feed.Identity()...)
	}
	if filter.Limit > 0 {
		order += fmt.Sprintf(" LIMIT %d OFFSET %d", filter.Limit, filter.Offset)
	}
	return l.warehouse.Select(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE %s AND %s ORDER BY %s", fieldsOf(feed), rows, condition, inScope, order), params, w)
}

// CountsInScope counts, of each of a feed's batches, the rows in a scope that DW and ODS_ERR still have. They go by the batch's attempt.
func (l *Loader) CountsInScope(ctx context.Context, feed *project.Feed, scope map[string][]string, batches []*control.Batch) (map[uint32]control.Counts, error) {
	snapshot, err := l.Published(ctx, feed)
	if err != nil {
		return nil, err
	}
	params, t := warehouse.Params{}, tablesOf(l.warehouse.Databases, feed)
	rows, err := rowsInScope(feed, scope, params)
	if err != nil {
		return nil, err
	}
	rejects, err := RejectFilter{Scope: scope}.condition(feed, binder(params))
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
		classDuplicate, classFiltered, t.rows, visible(snapshot, "_attempt", "_file"), rows, t.standingRejects(snapshot), rejects, attempts), params,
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
