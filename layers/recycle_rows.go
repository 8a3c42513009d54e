package layers

import (
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// unedited is the last columns of a recycled row that no person has sent.
const unedited = "emptyArrayString() AS _exported, emptyArrayString() AS _edited, emptyArrayString() AS _overtaken"

// rowsToRecycle turns a query for DW's rows into one for recycled rows. DW does not know their lines.
// A column that is among the fixes gets that expression's value.
func (c *custody) rowsToRecycle(rows string, fixes map[string]*project.Expression) string {
	keys := "SELECT toUInt32(0) AS _keyed_attempt, toUInt64(0) AS _keyed_row, _keyed_row AS _first_row, toUInt128(0) AS _key, _keyed_row AS _hash"
	if len(c.feed.Key) > 0 {
		keys = fmt.Sprintf(`SELECT _attempt AS _keyed_attempt, _row AS _keyed_row, if(_origin_attempt = 0, _row, _origin_row) AS _first_row, _key, _hash
			FROM %s WHERE (_attempt, _row) IN (SELECT _attempt, _row FROM (%s))`, c.from(c.keys), rows)
	}
	hashes := "'', ''"
	if slices.ContainsFunc(c.feed.Columns, func(column *project.Column) bool { return column.Masked() }) {
		hashes = "toString(ifNull(_key, 0)), toString(ifNull(_hash, 0))"
	}
	return fmt.Sprintf(`SELECT _attempt, _file, ifNull(_first_row, _row) AS _origin_row, '' AS _source, toInt64(0) AS _line,
		[toString(_origin_row), toString(_row), '', %s, %s] AS _tag, [%s] AS _cells, emptyArrayString() AS _shown, %s
		FROM (%s) AS _rows LEFT ANY JOIN (%s) AS _keys ON _attempt = _keyed_attempt AND _row = _keyed_row`,
		hashes, digest(c.feed, storedValue), fixedCells(c.feed, fixes), unedited, rows, keys)
}

// cellsOf is SQL for the text that the reader takes for each stored value of a feed's columns.
func cellsOf(feed *project.Feed) string { return fixedCells(feed, nil) }

// fixedCells spells a fix's value in full, so that the reader judges whether it fits its column.
func fixedCells(feed *project.Feed, fixes map[string]*project.Expression) string {
	return joinEach(feed.Columns, func(column *project.Column) string {
		value, fix := warehouse.Name(column.Name), fixes[column.Name]
		if fix != nil {
			value = fix.SQL()
		}
		switch {
		case column.Type == project.DateTime:
			// With its offset, a time that a clock change repeats is read back as itself.
			return fmt.Sprintf("ifNull(replaceOne(formatDateTime(%s, '%%F %%T.%%f%%z'), '.000000', ''), '')", value)
		case fix == nil:
			return ingest.Spelling(feed, &column.Field)
		case column.Type.Numeric() && feed.Source.Decimal == ",":
			return fmt.Sprintf("ifNull(replaceOne(toString(%s), '.', ','), '')", value)
		}
		return fmt.Sprintf("ifNull(toString(%s), '')", value)
	})
}

func digest(feed *project.Feed, value func(*project.Field) string) string {
	return fmt.Sprintf("hex(sipHash128(toString(tuple(%s))))", joinEach(feed.Fields, value))
}

// rejectsToRecycle turns a query for rejects into one for recycled rows. A malformed one has no
// values, so only a person can bring it back; cameBack adds what they sent.
func (c *custody) rejectsToRecycle(rejects string, cameBack *correctionFile) string {
	each := func(format string) string {
		return joinEach(columnNames(c.feed), func(name string) string { return fmt.Sprintf(format, warehouse.Text(name)) })
	}
	rejects += " AND " + c.recyclable()
	edits, from := unedited, fmt.Sprintf("(%s AND class != '%s')", rejects, classMalformed)
	if cameBack != nil {
		edits = fmt.Sprintf("_exported, _edited, [%s] AS _overtaken", joinEach(columnNames(c.feed), c.overtaken))
		from = fmt.Sprintf("(%s) AS _open INNER JOIN (%s) AS _back ON id = _id WHERE class != '%s' OR arrayExists(notEmpty, _edited)",
			rejects, c.againstExport(cameBack), classMalformed)
	}
	return fmt.Sprintf(`SELECT _attempt, _file, _origin_row, toString(source) AS _source, toInt64(line) AS _line,
		[toString(_origin_row), toString(_row), id, if(isNull(_masked_hash), '', toString(_key)), ifNull(toString(_masked_hash), ''), ''] AS _tag,
		[%s] AS _cells, [%s] AS _shown, %s FROM %s`, each("received[%s]"), joinEach(columnNames(c.feed), c.shownCell), edits, from)
}

// recyclable is a condition for the rejects that have all which the feed's steps read.
func (c *custody) recyclable() string {
	if stepOnMasked(c.feed) != "" {
		return "isNull(_masked_hash)"
	}
	return "1"
}

// stepOnMasked names a masked column that a filter, rule, lookup or derivation reads, if there is one.
// Such a step cannot run on DW's rows.
func stepOnMasked(feed *project.Feed) string {
	for _, column := range feed.Columns {
		if column.Masked() && slices.ContainsFunc(feed.Steps, func(step project.Step) bool { return slices.Contains(step.Needs(), column.Name) }) {
			return column.Name
		}
	}
	return ""
}
