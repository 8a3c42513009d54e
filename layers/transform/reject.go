package transform

import (
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

//go:embed sql/rejects.sql
var rejectsSQL string

var rejectsInsert = template.Must(template.New("rejects").Parse(rejectsSQL))

type rejectParts struct {
	Rejects, Verdicts                              warehouse.Table
	Attempt                                        uint32
	Origin                                         origin
	Feed, Conflicting, Repeating, Sources, Classes string
	Problems, Received, Found, Masks               string
	Time, KeyHash, MaskedHash, Rows                string
	Malformed, Conflict, Duplicate                 Verdict
	RawKey                                         int
}

// InsertRejects is the statement that writes the rows which were turned away.
func (b *Batch) InsertRejects(into warehouse.Table) string {
	var received, found, masks []string
	for i, column := range b.Plan.Feed.Columns {
		received = append(received, warehouse.Text(column.Name), b.Received(i))
		if column.Masked() {
			masks = append(masks, warehouse.Text(column.Name), b.shown(i))
		}
	}
	for _, field := range b.Tables.LookedUp() {
		found = append(found, warehouse.Text(field.Name), b.found(field))
	}
	key := strings.Join(b.Plan.Feed.Key, ", ")
	duplicateMessage, keyHash, maskedHash := message.New("row.duplicate"), "0", "NULL"
	if b.LastRowLeads() {
		duplicateMessage = message.New("row.later_row")
	}
	if len(b.Plan.Feed.Key) > 0 {
		keyHash = "_key"
	}
	if b.Plan.Replaying {
		maskedHash = fmt.Sprintf("toUInt64OrNull(%s)", TagMaskedHash)
	}
	return execute(rejectsInsert, rejectParts{
		into, b.Verdicts, b.Attempt, b.origin(),
		warehouse.Text(b.Plan.Feed.Name), Problem(key, "key", message.New("row.conflict")), Problem(key, "key", duplicateMessage),
		b.Source(), warehouse.List(feedtable.Classes, warehouse.Text),
		b.Plan.Problems(),
		strings.Join(received, ", "), strings.Join(found, ", "), b.withHidden(fmt.Sprintf("CAST(map(%s), 'Map(String, String)')", strings.Join(masks, ", "))),
		fmt.Sprintf("toDateTime64(%s, 6, %s)", b.rowTime(), warehouse.Text(b.Plan.Feed.Zone.String())), keyHash, maskedHash,
		b.Rows(b.Judged("_verdict <= %d", Duplicate)),
		Malformed, Conflict, Duplicate, ingest.RawKey,
	})
}

// Source is SQL for a row's input, with its sheet, member or sender. A replayed reject brings the whole of it.
func (b *Batch) Source() string {
	name := fmt.Sprintf("[%s][_file + 1]", warehouse.List(b.Batch.Files, func(file *control.File) string { return warehouse.Text(file.Name) }))
	return fmt.Sprintf("multiIf(_received[%[1]d] = '', %[2]s, %[3]s != '', _received[%[1]d], concat(%[2]s, ', ', _received[%[1]d]))", ingest.PartKey, name, TagID)
}

// Received is SQL for a declared column's cell as it came, in clear.
func (b *Batch) Received(column int) string {
	return fmt.Sprintf("if(mapContains(_received, %[1]d), _received[%[1]d], %s)", column, ingest.Spelling(b.Plan.Feed, &b.Plan.Feed.Columns[column].Field))
}

// shown is received as it may leave ODS. A masked cell that could not be read shows nothing of itself.
func (b *Batch) shown(column int) string {
	field := &b.Plan.Feed.Columns[column].Field
	if !field.Masked() {
		return b.Received(column)
	}
	return fmt.Sprintf("ifNull(%s, if(%s = '', '', %s))", b.Plan.Stored(field), b.Received(column), warehouse.Text(feedtable.Redacted))
}

// found is SQL for the text of a column that is looked up or derived.
func (b *Batch) found(field *project.Field) string {
	return fmt.Sprintf("ifNull(toString(%s), '')", b.Plan.Masked(field))
}

// withHidden is SQL for a map of a replayed row's cells, with stars for those that were hidden in its reject.
func (b *Batch) withHidden(cells string) string {
	if !b.Plan.Replaying {
		return cells
	}
	names := fmt.Sprintf(`arrayMap(_n -> [%s][toUInt16(_n)], extractAll(%s, '\\d+'))`, warehouse.List(feedtable.ColumnNames(b.Plan.Feed), warehouse.Text), TagHidden)
	return fmt.Sprintf("mapUpdate(%s, mapFromArrays(%s, arrayMap(_name -> '%s', %[2]s)))", cells, names, feedtable.Redacted)
}

// ReplayOutcomes is a query for the _state in which the batch leaves each reject that it took, with the columns that a person has _corrected, and the row _after that.
func (b *Batch) ReplayOutcomes() string {
	var row []string
	for i, field := range b.Plan.Feed.RowFields() {
		if i < len(b.Plan.Feed.Columns) {
			row = append(row, warehouse.Text(field.Name), b.shown(i))
		} else {
			row = append(row, warehouse.Text(field.Name), b.found(field))
		}
	}
	row = append(row, warehouse.Text(CorrectedBy), warehouse.Text(b.Batch.Fingerprint))
	return fmt.Sprintf(`SELECT _file AS _by_file, %s, if(%s, '%s', '%s') AS _state,
			arrayMap(_n -> [%s][toUInt16(_n)], extractAll(%s, '\\d+')) AS _corrected,
			mapFilter((_name, _text) -> notEmpty(_corrected), %s) AS _after FROM %s`,
		b.Parent(), b.Judged("_verdict <= %d", Duplicate), feedtable.StateRetried, feedtable.StateFixed,
		warehouse.List(feedtable.ColumnNames(b.Plan.Feed), warehouse.Text), TagCorrected, b.withHidden("map("+strings.Join(row, ", ")+")"), b.Rows(fmt.Sprintf("%s != ''", TagID)))
}
