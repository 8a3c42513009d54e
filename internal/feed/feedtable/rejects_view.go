package feedtable

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// rejectsViewColumns spare ClickHouse the analysis of the masks each time that the view is replaced.
const rejectsViewColumns = `id String, batch UInt64, source String, line UInt64, class String, state String, reasons String,
	problems Array(Tuple(column String, rule String, message String)), cells Map(String, String), found Map(String, String),
	time Nullable(DateTime64(6, %[1]s)), loaded_at DateTime(%[1]s), closed_by Nullable(String), closed_at Nullable(DateTime(%[1]s)), note Nullable(String)`

// RejectsViewOf is the statement that shows readers the last version of each reject under a snapshot, masked as the feed's file
// and its stored schema demand. Its digest stays the same over attempts that write no reject and close none.
func (t Tables) RejectsViewOf(schema control.Schema, s control.Snapshot) (statement, digest string) {
	t.Feed = withStoredMasks(t.Feed, schema)
	if s.CleanSince > 0 {
		s.Mark = s.CleanSince - 1
	}
	zone := warehouse.Text(t.Feed.Zone.String())
	// The reader's own settings decide whether a join gives nulls or defaults, so both are expected.
	// Two more of them hold SQL, which would otherwise be run on the clear values.
	query := fmt.Sprintf(`SELECT id, batch, toString(source) AS source, line, toString(class) AS class, ifNull(nullIf(_state, ''), '%[1]s') AS state,
			arrayStringConcat(arrayMap(_p -> if(_p.1 = '', _p.3, concat(_p.1, ': ', _p.3)), problems), '; ') AS reasons, problems, cells, found,
			toTimeZone(row_time, %[3]s) AS time, toTimeZone(loaded_at, %[3]s) AS loaded_at,
			nullIf(_actor, '') AS closed_by, toTimeZone(nullIf(_closed_at, toDateTime(0)), %[3]s) AS closed_at, nullIf(_note, '') AS note
		FROM (SELECT _attempt, _row, id, batch, source, line, class, problems, %[4]s AS cells, found, row_time, loaded_at FROM (%[5]s)) AS _rejects
		LEFT ANY JOIN (
			SELECT _reject_attempt, _reject_row, CAST(state, 'String') AS _state, actor AS _actor, closed_at AS _closed_at, note AS _note FROM (%[6]s)
		) AS _closures ON _attempt = _reject_attempt AND _row = _reject_row WHERE state != '%[2]s'
		SETTINGS additional_table_filters = {}, parallel_replicas_custom_key = ''`,
		StateOpen, StateRetried, zone, t.ShownValues(), t.StandingRejects(s), t.StandingClosures(s))
	digest = fmt.Sprintf("rejects up to mark %d, %.6x", s.Mark, sha256.Sum256([]byte(query)))
	return fmt.Sprintf("CREATE OR REPLACE VIEW %s (%s) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (%s) COMMENT %s",
		t.RejectsView, fmt.Sprintf(rejectsViewColumns, zone), query, warehouse.Text(digest)), digest
}

// withStoredMasks keeps the masks that a feed's file has dropped while its tables still have them.
func withStoredMasks(feed *project.Feed, schema control.Schema) *project.Feed {
	kept := *feed
	for _, stored := range schema.Fields {
		if field, err := feed.Field(stored.Name); stored.Masked() && (err != nil || !field.Masked()) {
			column := &project.Column{Field: stored}
			kept.Columns = append(slices.DeleteFunc(slices.Clone(kept.Columns), func(c *project.Column) bool { return c.Name == stored.Name }), column)
			kept.Fields = append(slices.Clone(kept.Fields), &column.Field)
		}
	}
	return &kept
}
