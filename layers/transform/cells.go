package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// CellsOf is SQL for the text that the reader takes for each stored value of a feed's columns.
func CellsOf(feed *project.Feed) string { return FixedCells(feed, nil) }

// FixedCells spells a fix's value in full, so that the reader judges whether it fits its column.
func FixedCells(feed *project.Feed, fixes map[string]*project.Expression) string {
	return warehouse.List(feed.Columns, func(column *project.Column) string {
		value, fix := warehouse.Name(column.Name), fixes[column.Name]
		if fix != nil {
			value = fix.SQL()
		}
		switch unambiguous := column.Definition().UnambiguousSQL; {
		case unambiguous != nil:
			return fmt.Sprintf("ifNull(%s, '')", unambiguous(value))
		case fix == nil:
			return ingest.Spelling(feed, &column.Field)
		case column.Type.Numeric() && feed.Source.Decimal == ",":
			return fmt.Sprintf("ifNull(replaceOne(toString(%s), '.', ','), '')", value)
		}
		return fmt.Sprintf("ifNull(toString(%s), '')", value)
	})
}

// StepOnMasked names a masked column that a filter, rule, lookup or derivation reads, if there is one.
// Such a step cannot run on DW's rows.
func StepOnMasked(feed *project.Feed) string {
	for _, column := range feed.Columns {
		if column.Masked() && slices.ContainsFunc(feed.Steps, func(step project.Step) bool { return slices.Contains(step.Needs(), column.Name) }) {
			return column.Name
		}
	}
	return ""
}

// Sought gives the canonical values that some texts stand for: as pages write them, and as the source does.
func Sought(feed *project.Feed, field *project.Field, texts []string) (values []string, err error) {
	typer, err := ingest.StoredTyper(field, feed.Zone)
	if column := feedtable.Declared(feed, field.Name); column != nil && !column.Masked() {
		typer, err = ingest.SourceTyper(feed, column)
	}
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		if text == "" || field.Type.Textual() {
			values = append(values, text)
		}
		if text != "" && feed.Declares(field.Name) {
			text = ingest.SourceSpelling(feed, field, text)
		}
		if value, _ := typer.Canonical(text); value != "" && text != "" {
			values = append(values, value)
		}
	}
	return values, nil
}

// RowsHaving is a condition on DW's columns: each has a value that one of its texts stands for.
func RowsHaving(feed *project.Feed, columns map[string][]string, spell func(string) string) (string, error) {
	conditions := []string{"1"}
	for name, texts := range columns {
		field, err := feed.Field(name)
		if err != nil {
			return "", project.InParameter("where", err)
		}
		values, err := Sought(feed, field, texts)
		if err != nil {
			return "", err
		}
		conditions = append(conditions, fmt.Sprintf("has([%s], %s)", warehouse.List(values, spell), ingest.CanonicalSQL(field)))
	}
	return strings.Join(conditions, " AND "), nil
}
