package judge

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// keyedRow is a record of the batch or, with number 0, the row that DW has for its key.
type keyedRow struct {
	key    string
	number uint64
	file   uint32
	// scope is its sender's, or empty, and values has its own in each column that some scope names.
	scope  string
	values map[string]string
	sound  bool
}

// mayReplace tells whether the row's sender may overwrite another.
func (r *keyedRow) mayReplace(old *keyedRow, scope url.Values) bool {
	for name, texts := range scope {
		if value := old.values[name]; value != r.values[name] && !slices.Contains(texts, value) {
			return false
		}
	}
	return true
}

// refuseForeignKeys gives its verdict, before any check can give another, to each record whose key is held by a row outside
// its sender's scope: in DW, or earlier in the batch.
func (j *Judge) refuseForeignKeys(ctx context.Context) error {
	if !transform.GuardsKeys(j.tx.Feed) || j.sql.Plan.Replaying {
		return nil
	}
	texts, err := j.tx.Warehouse.Strings(ctx, fmt.Sprintf("SELECT DISTINCT _received[%d] AS _scope FROM %s WHERE _scope != ''", ingest.TagKey, j.sql.ODS))
	if err != nil || len(texts) == 0 {
		return err
	}
	scopes := map[string]url.Values{}
	var fields []*project.Field
	for _, text := range texts {
		if scopes[text], err = url.ParseQuery(text); err != nil {
			return err
		}
		for name := range scopes[text] {
			if field, err := j.tx.Feed.Field(name); err == nil && !slices.Contains(fields, field) {
				fields = append(fields, field)
			}
		}
	}
	number := 1 + slices.IndexFunc(j.sql.Plan.Checks, func(c transform.Check) bool { return c.Rule == transform.RuleScope && c.Verdict == transform.Conflict })
	var refused []string
	flush := func() error {
		if len(refused) == 0 {
			return nil
		}
		defer func() { refused = nil }()
		return j.tx.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (_row, _file, _verdict, _failed) SELECT _place.1, _place.2, %d, [%d] FROM (SELECT arrayJoin([%s]) AS _place)",
			j.sql.Verdicts, transform.Conflict, number, strings.Join(refused, ", ")))
	}
	const mostAtOnce = 10_000
	holder := &keyedRow{}
	err = j.tx.Warehouse.Each(ctx, j.contestedRows(fields), nil, func(row warehouse.Row) error {
		r := &keyedRow{}
		if err := row.Scan(&r.key, &r.number, &r.file, &r.scope, &r.values, &r.sound); err != nil {
			return err
		}
		if r.key == holder.key && !r.mayReplace(holder, scopes[r.scope]) {
			refused = append(refused, fmt.Sprintf("(%d, %d)", r.number, r.file))
		} else if r.sound {
			holder = r
		}
		if len(refused) < mostAtOnce {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

// contestedRows is a query for keyedRows, by key and in their order, of each key that a sender with a scope has named.
func (j *Judge) contestedRows(fields []*project.Field) string {
	values := func(value func(*project.Field) string) string {
		return fmt.Sprintf("CAST(map(%s), 'Map(String, String)')", warehouse.List(fields, func(field *project.Field) string {
			return fmt.Sprintf("%s, ifNull(toString(%s), '')", warehouse.Text(field.Name), value(field))
		}))
	}
	scope := fmt.Sprintf("_received[%d]", ingest.TagKey)
	named := fmt.Sprintf("(SELECT _key FROM %s WHERE _key != 0)", j.sql.Rows(scope+" != ''"))
	stored := fmt.Sprintf("(%s AND toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s))", j.tables.LiveKeys(j.tx.Before), named)
	// An archived row has no values here, and so lies in no scope.
	return fmt.Sprintf(`SELECT toString(_key), _row, _file, _scope, _values, toBool(_sound) FROM (
			SELECT _key, _row, _file, %s AS _scope, %s AS _values, NOT (%s) AS _sound FROM %s WHERE _key IN %s
			UNION ALL SELECT _key, 0, 0, '', _values, 1 FROM %s AS _keys
			LEFT ANY JOIN (SELECT _attempt AS _old_attempt, _row AS _old_row, %s AS _values FROM %s) AS _old ON _attempt = _old_attempt AND _row = _old_row
		) ORDER BY _key, _row`,
		scope, values(j.sql.Plan.Stored), j.sql.Plan.AnyFlag(1, transform.Duplicate), j.sql.Rows(fmt.Sprint("_fault != ", uint8(transform.Malformed))), named,
		stored, values(feedtable.ValueOf), j.tables.PointedAt(stored))
}
