package ingest

import (
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Fault is the worst thing that the reader found in a row. A lower one is worse, and 0 is none.
type Fault uint8

// The faults.
const (
	Malformed Fault = iota + 1
	Incomplete
	Invalid
	// Total is a row of totals, which is filtered.
	Total
)

// RuleTotals is the rule of a Total's problem.
const RuleTotals = "totals"

// Keys of the _received map, beside the numbers of the columns.
const (
	// PartKey has the sheet or the archive's member that the row is from, in a file that has several, or the sender of its message.
	PartKey = 65533
	// RawKey has the whole text of a malformed record.
	RawKey = 65534
	// TagKey has the record's Tag.
	TagKey = 65535
)

// Schema lists the columns of the blocks that Read makes, without their data.
//
// _problems has the column, the rule, the text and the encoded message of each.
// _hash is equal for rows whose declared values are equal. _received has the text of each cell
// that differs from what Spelling gives for its value. If the key is of declared columns, _suspect
// is set in all but one of the rows that share a key, and in a few others.
func Schema(feed *project.Feed) []warehouse.BlockColumn {
	columns := []warehouse.BlockColumn{
		{Name: "_row", Type: "UInt64"},
		{Name: "_file", Type: "UInt32"},
		{Name: "_line", Type: "UInt64"},
		{Name: "_hash", Type: "UInt64"},
		{Name: "_fault", Type: "UInt8"},
		{Name: "_repaired", Type: "UInt8"},
		{Name: "_suspect", Type: "UInt8"},
		{Name: "_problems", Type: "Array(Tuple(String, String, String, String))"},
		{Name: "_received", Type: "Map(UInt16, String)"},
	}
	for _, column := range feed.Columns {
		columns = append(columns, warehouse.BlockColumn{Name: column.Name, Type: warehouse.NullableType(&column.Field, feed.Zone)})
	}
	return columns
}

// The streams of Schema's own columns, in their order on the wire.
const (
	streamRow = iota
	streamFile
	streamLine
	streamHash
	streamFault
	streamRepaired
	streamSuspect
	streamProblemEnds
	streamProblemColumns
	streamProblemRules
	streamProblemMessages
	streamProblemCodes
	streamReceivedEnds
	streamReceivedKeys
	streamReceivedTexts
	streamCount
)

// Spelling is SQL for the plain text of a column's value: what a cell held, unless _received says otherwise.
func Spelling(feed *project.Feed, field *project.Field) string {
	text := field.Definition().SpellingSQL(warehouse.Name(field.Name))
	if field.Type.Numeric() && feed.Source.Decimal == "," {
		text = fmt.Sprintf("replaceOne(%s, '.', ',')", text)
	}
	return fmt.Sprintf("ifNull(%s, '')", text)
}
