package rejects

import (
	"fmt"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Grouping tells which value a reject has in a column, such as its organisation. It goes by what may be shown.
type Grouping struct {
	// SQL is a reject's text in the column.
	SQL   string
	typer *ingest.Typer
}

// GroupingBy refuses a column whose values no reject has, or that DW spells in another way.
func GroupingBy(t feedtable.Tables, name string) (g Grouping, err error) {
	field, err := t.Feed.Field(name)
	if err != nil {
		return g, project.AsUsage(err)
	}
	column, found := feedtable.Declared(t.Feed, name), fmt.Sprintf("found[%s]", warehouse.Text(name))
	lookedUp := t.Feed.Gathered() && name == project.BranchColumn
	for _, taken := range t.LookedUp() {
		lookedUp = lookedUp || taken.Name == name
	}
	switch {
	case lookedUp:
		return Grouping{SQL: found}, nil
	case column == nil || field.Type.HasClock() || field.Type == coltype.Float:
		return g, project.Usage("reject.cannot_group", "column", name, "feed", t.Feed.Name)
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
	return strings.ToValidUTF8(value, "\uFFFD")
}
