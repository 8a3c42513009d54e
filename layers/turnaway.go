package layers

import (
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

//go:embed sql/rejects.sql
var rejectsSQL string

var rejectsInsert = template.Must(template.New("rejects").Parse(rejectsSQL))

// insertRejects is the statement that writes the rows which were turned away.
func (a *attempt) insertRejects(into warehouse.Table) (string, error) {
	var received, found, masks []string
	for i, column := range a.feed.Columns {
		received = append(received, warehouse.Text(column.Name), a.received(i))
		if column.Masked() {
			masks = append(masks, warehouse.Text(column.Name), a.shown(i))
		}
	}
	for _, field := range a.lookedUp() {
		found = append(found, warehouse.Text(field.Name), a.found(field))
	}
	duplicateMessage, keyHash, maskedHash := "repeats another row", "0", "NULL"
	if a.lastRowLeads() {
		duplicateMessage = "a later row has this key"
	}
	if len(a.feed.Key) > 0 {
		keyHash = "_key"
	}
	if a.plan.recycling {
		maskedHash = fmt.Sprintf("toUInt64OrNull(%s)", tagMaskedHash)
	}
	var statement strings.Builder
	err := rejectsInsert.Execute(&statement, struct {
		Rejects, Verdicts                             warehouse.Table
		Attempt                                       uint32
		Origin                                        origin
		Feed, Key, DuplicateMessage, Sources, Classes string
		Problems, Received, Found, Masks              string
		Time, KeyHash, MaskedHash, Rows               string
		Malformed, Conflict, Duplicate                verdict
		RawKey                                        int
	}{
		into, a.verdicts, a.number, a.origin,
		warehouse.Text(a.feed.Name), warehouse.Text(strings.Join(a.feed.Key, ", ")), warehouse.Text(duplicateMessage),
		a.source(), joinEach(classes, warehouse.Text),
		a.plan.problems(),
		strings.Join(received, ", "), strings.Join(found, ", "), a.withHidden(fmt.Sprintf("CAST(map(%s), 'Map(String, String)')", strings.Join(masks, ", "))),
		fmt.Sprintf("toDateTime64(%s, 6, %s)", a.rowTime(), warehouse.Text(a.feed.Zone.String())), keyHash, maskedHash,
		a.plan.over(a.ods, a.judged("_verdict <= %d", duplicate)),
		malformed, conflict, duplicate, ingest.RawKey,
	})
	return statement.String(), err
}

// source is SQL for a row's input, with its sheet, member or sender. A recycled reject brings the whole of it.
func (a *attempt) source() string {
	name := fmt.Sprintf("[%s][_file + 1]", joinEach(a.batch.Files, func(file *control.File) string { return warehouse.Text(file.Name) }))
	return fmt.Sprintf("multiIf(_received[%[1]d] = '', %[2]s, %[3]s != '', _received[%[1]d], concat(%[2]s, ', ', _received[%[1]d]))", ingest.PartKey, name, tagID)
}

// received is SQL for a declared column's cell as it came, in clear.
func (a *attempt) received(column int) string {
	return fmt.Sprintf("if(mapContains(_received, %[1]d), _received[%[1]d], %s)", column, ingest.Spelling(a.feed, &a.feed.Columns[column].Field))
}

// shown is received as it may leave ODS. A masked cell that could not be read shows nothing of itself.
func (a *attempt) shown(column int) string {
	field := &a.feed.Columns[column].Field
	if !field.Masked() {
		return a.received(column)
	}
	return fmt.Sprintf("ifNull(%s, if(%s = '', '', %s))", a.plan.stored(field), a.received(column), warehouse.Text(redacted))
}

// found is SQL for the text of a column that is looked up or derived.
func (a *attempt) found(field *project.Field) string {
	return fmt.Sprintf("ifNull(toString(%s), '')", a.masked(field))
}
