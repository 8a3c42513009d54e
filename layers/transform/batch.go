package transform

import (
	"fmt"
	"strings"
	"text/template"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Batch builds the statements that take one batch from ODS_TMP to its staged tables.
type Batch struct {
	Plan    *Plan
	Tables  feedtable.Tables
	Batch   *control.Batch
	Attempt uint32
	// ODS has the rows as they were read, and Verdicts one for each row that is not simply loaded.
	ODS, Verdicts warehouse.Table
}

// Rows is a parenthesised query for those of the batch that meet a condition, with all that the steps add.
func (b *Batch) Rows(condition string) string { return b.Plan.Over(b.ODS, condition) }

// Judged is SQL that tells whether a row of ODS_TMP has a verdict that meets a condition.
func (b *Batch) Judged(condition string, args ...any) string {
	return fmt.Sprintf("_row IN (SELECT _row FROM %s WHERE %s)", b.Verdicts, fmt.Sprintf(condition, args...))
}

// loads is SQL that tells whether a row of ODS_TMP goes to DW.
func (b *Batch) loads() string { return "NOT " + b.Judged("_verdict != %d", Updates) }

func (b *Batch) rowTime() string {
	if b.Plan.Feed.Time == "" {
		return b.origin().LoadedAt
	}
	return b.Tables.Time()
}

// InsertRows stages those that go to DW.
func (b *Batch) InsertRows(into warehouse.Table) string {
	values := warehouse.List(b.Plan.Feed.Fields, b.Plan.Stored)
	if b.Plan.Feed.Time == "" {
		values += ", " + b.origin().LoadedAt
	}
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, %d, _file, _row FROM %s", into, b.Tables.StoredColumns(), values, b.Attempt, b.Rows(b.loads()))
}

// InsertKeys stages their entries for the key table.
func (b *Batch) InsertKeys(into warehouse.Table) string {
	first := "0, 0, 0" // a row that this attempt read is its own origin, and zeros take no room
	if b.Plan.Replaying {
		first = b.origin().place()
	}
	return fmt.Sprintf(`INSERT INTO %s (_key, _hash, _time, _attempt, _file, _row, _origin_attempt, _origin_file, _origin_row)
		SELECT _key, %s, %s, %d, _file, _row, %s FROM %s`, into, b.Plan.RowHash(), b.rowTime(), b.Attempt, first, b.Plan.Keyed(b.ODS, b.loads()))
}

func execute[T keyVerdictParts | rejectParts](t *template.Template, parts T) string {
	var statement strings.Builder
	if err := t.Execute(&statement, parts); err != nil {
		panic(err)
	}
	return statement.String()
}
