package replay

import (
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// unedited is the last columns of a replayed row that no person has sent.
const unedited = "emptyArrayString() AS _exported, emptyArrayString() AS _edited, emptyArrayString() AS _overtaken"

// rowsToReplay turns a query for DW's rows into one for replayed rows. DW does not know their lines.
// A column that is among the fixes gets that expression's value.
func (rp Replayer) rowsToReplay(rows string, fixes map[string]*project.Expression) string {
	keys := "SELECT toUInt32(0) AS _keyed_attempt, toUInt64(0) AS _keyed_row, _keyed_row AS _first_row, toUInt128(0) AS _key, _keyed_row AS _hash"
	if len(rp.Locked.Feed.Key) > 0 {
		keys = fmt.Sprintf(`SELECT _attempt AS _keyed_attempt, _row AS _keyed_row, if(_origin_attempt = 0, _row, _origin_row) AS _first_row, _key, _hash
			FROM %s WHERE (_attempt, _row) IN (SELECT _attempt, _row FROM (%s))`, rp.Locked.Tables.From(rp.Locked.Tables.Keys), rows)
	}
	hashes := "'', ''"
	if slices.ContainsFunc(rp.Locked.Feed.Columns, func(column *project.Column) bool { return column.Masked() }) {
		hashes = "toString(ifNull(_key, 0)), toString(ifNull(_hash, 0))"
	}
	return fmt.Sprintf(`SELECT _attempt, _file, ifNull(_first_row, _row) AS _origin_row, '' AS _source, toInt64(0) AS _line,
		[toString(_origin_row), toString(_row), '', %s, %s] AS _tag, [%s] AS _cells, emptyArrayString() AS _shown, false AS _total, %s
		FROM (%s) AS _rows LEFT ANY JOIN (%s) AS _keys ON _attempt = _keyed_attempt AND _row = _keyed_row`,
		hashes, transform.Digest(rp.Locked.Feed, feedtable.ValueOf), transform.FixedCells(rp.Locked.Feed, fixes), unedited, rows, keys)
}

// rejectsToReplay turns a query for rejects into one for replayed rows. A malformed one has no
// values, so only a person can bring it back; cameBack adds what they sent.
func (rp Replayer) rejectsToReplay(rejects string, cameBack *correctionFile) string {
	each := func(format string) string {
		return warehouse.List(feedtable.ColumnNames(rp.Locked.Feed), func(name string) string { return fmt.Sprintf(format, warehouse.Text(name)) })
	}
	rejects += " AND " + rp.replayable()
	edits, from := unedited, fmt.Sprintf("(%s AND class != '%s')", rejects, feedtable.ClassMalformed)
	if cameBack != nil {
		edits = fmt.Sprintf("_exported, _edited, [%s] AS _overtaken", warehouse.List(feedtable.ColumnNames(rp.Locked.Feed), rp.overtaken))
		from = fmt.Sprintf("(%s) AS _open INNER JOIN (%s) AS _back ON id = _id WHERE class != '%s' OR arrayExists(notEmpty, _edited)",
			rejects, rp.againstExport(cameBack), feedtable.ClassMalformed)
	}
	return fmt.Sprintf(`SELECT _attempt, _file, _origin_row, toString(source) AS _source, toInt64(line) AS _line,
		[toString(_origin_row), toString(_row), id, if(isNull(_masked_hash), '', toString(_key)), ifNull(toString(_masked_hash), ''), ''] AS _tag,
		[%s] AS _cells, [%s] AS _shown, toBool(class = '%s' AND problems[1].2 = '%s') AS _total, %s FROM %s`,
		each("received[%s]"), warehouse.List(feedtable.ColumnNames(rp.Locked.Feed), rp.Locked.Tables.ShownCell), feedtable.ClassFiltered, ingest.RuleTotals, edits, from)
}

// replayable is a condition for the rejects that have all which the feed's steps read.
func (rp Replayer) replayable() string {
	if transform.StepOnMasked(rp.Locked.Feed) != "" {
		return "isNull(_masked_hash)"
	}
	return "1"
}
