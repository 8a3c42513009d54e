package rejects

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Grouping tells which value a reject has in a column, such as its organisation. It goes by what may be shown.
type Grouping struct {
	// SQL is a reject's text in the column.
	SQL   string
	typer *ingest.Typer
}

// GroupingBy refuses what Feed.CheckGrouping does.
func GroupingBy(t feedtable.Tables, name string) (g Grouping, err error) {
	if err := t.Feed.CheckGrouping(name); err != nil {
		return g, err
	}
	column := feedtable.Declared(t.Feed, name)
	switch {
	case column == nil:
		return Grouping{SQL: fmt.Sprintf("found[%s]", warehouse.Text(name))}, nil
	case column.Masked():
		return Grouping{SQL: t.ShownCell(name)}, nil
	}
	typer, err := ingest.SourceTyper(t.Feed, column)
	return Grouping{SQL: t.ShownCell(name), typer: &typer}, err
}

// Value spells such a text as DW would. It is empty for one that is hidden or cannot be read.
func (g Grouping) Value(text string) string {
	if g.typer == nil {
		return text
	} else if text == feedtable.Redacted {
		return ""
	}
	value, _ := g.typer.Canonical(text)
	if !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
		return ""
	}
	return value
}
