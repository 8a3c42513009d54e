package rejects

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// search finds rejects by their values. ODS_ERR has only the texts as they came, so the reader
// types each distinct one, and the condition lists those that give a value which is sought.
type search struct {
	feeds  feedtable.Reader
	tables feedtable.Tables
	// from is what follows FROM in a query for the rejects.
	from  string
	spell func(string) string
}

// inScope is a condition for the rejects in which a column is known to have one of some values, spelled as DW has them.
func (s search) inScope(ctx context.Context, field *project.Field, values []string) (string, error) {
	name := warehouse.Text(field.Name)
	column := feedtable.Declared(s.tables.Feed, field.Name)
	if column == nil || column.Masked() {
		return fmt.Sprintf("has([%s], concat(found[%s], masks[%[2]s]))", warehouse.List(values, s.spell), name), nil
	}
	texts := fmt.Sprintf("if(mapContains(received, %[1]s), [received[%[1]s]], [])", name)
	spellings, err := s.spellings(ctx, field, texts, values)
	return fmt.Sprintf("hasAny(%s, [%s])", texts, warehouse.List(spellings, s.spell)), err
}

// having is a condition for the rejects in which a column shows one of some texts, or their value in another spelling.
// It goes by what may be shown, so that a search tells nothing of a hidden value.
func (s search) having(ctx context.Context, field *project.Field, texts []string) (string, error) {
	values, err := transform.Sought(s.tables.Feed, field, texts)
	if err != nil {
		return "", err
	}
	cells := fmt.Sprintf("[found[%s]]", warehouse.Text(field.Name))
	if s.tables.Feed.Declares(field.Name) {
		pieces, err := s.piecesOfMalformed(ctx, field, texts)
		if err != nil {
			return "", err
		}
		cells = fmt.Sprintf("if(class = '%s', %s, [%s])", feedtable.ClassMalformed, pieces, s.tables.ShownCell(field.Name))
	}
	spellings, err := s.spellings(ctx, field, cells, values)
	trimmed := warehouse.List(texts, func(text string) string { return s.spell(strings.TrimSpace(text)) })
	return fmt.Sprintf("arrayExists(_cell -> has([%s], _cell) OR has([%s], trimBoth(_cell)), %s)",
		warehouse.List(append(spellings, texts...), s.spell), trimmed, cells), err
}

// piecesOfMalformed is SQL for the pieces of a malformed row's text that may be a column's cell. Nothing says which is.
// In a masked feed, a piece that may be a masked value counts only where DW shows the value in that column anyway.
func (s search) piecesOfMalformed(ctx context.Context, field *project.Field, texts []string) (string, error) {
	if field.Masked() {
		return "emptyArrayString()", nil
	}
	raw := fmt.Sprintf("received['%s']", feedtable.RawValue)
	// Delimited text, the same with decimal commas, and the formats that name their fields.
	pieces := warehouse.List([]string{`[^,;|"\t]+`, `[^;|"\t]+`, `[^,;"\t=:&<>{}\[\]]+`}, func(piece string) string {
		return fmt.Sprintf("extractAll(%s, %s)", raw, warehouse.Text(piece))
	})
	if separator := s.tables.Feed.Source.Separator; separator != "" {
		pieces += fmt.Sprintf(", arrayFilter(notEmpty, splitByString(%s, %s))", warehouse.Text(separator), raw)
	}
	for _, fixed := range s.tables.Feed.Source.Fields {
		if slices.Contains(feedtable.Declared(s.tables.Feed, field.Name).From, fixed.Name) {
			pieces += fmt.Sprintf(", [substringUTF8(%s, %d, %d)]", raw, fixed.Start, fixed.Width)
		}
	}
	pieces = fmt.Sprintf("arrayConcat(%s)", pieces)
	if len(feedtable.MaskedColumns(s.tables.Feed)) == 0 {
		return pieces, nil
	}
	published, err := s.publishes(ctx, field, texts)
	return fmt.Sprintf("arrayFilter(_piece -> %t OR NOT %s, %s)", published, s.tables.MayBeMasked("_piece"), pieces), err
}

// publishes tells whether DW has each of some values in a column.
func (s search) publishes(ctx context.Context, field *project.Field, texts []string) (bool, error) {
	states, err := s.feeds.Ledger.Feeds(ctx)
	state := states[s.tables.Feed.Name]
	if err != nil || state.Schema == nil {
		return false, err
	}
	for _, text := range texts {
		params := warehouse.Params{}
		condition, err := transform.RowsHaving(s.tables.Feed, map[string][]string{field.Name: {text}}, warehouse.Binder(params))
		if err != nil {
			return false, err
		}
		found := false
		query := fmt.Sprintf("SELECT 1 FROM (%s) WHERE %s LIMIT 1", s.tables.LiveRows(state.Snapshot, feedtable.ValueOf(field)), condition)
		err = s.feeds.Warehouse.Each(ctx, query, params, func(warehouse.Row) error {
			found = true
			return nil
		})
		if err != nil || !found {
			return false, err
		}
	}
	return true, nil
}

// spellings gives the texts, among the arrays that some SQL makes of the rejects, that the reader takes for one of some values.
func (s search) spellings(ctx context.Context, field *project.Field, texts string, values []string) (found []string, err error) {
	if field.Masked() {
		return nil, nil
	}
	typer, err := ingest.StoredTyper(field, s.tables.Feed.Zone)
	if column := feedtable.Declared(s.tables.Feed, field.Name); column != nil {
		typer, err = ingest.SourceTyper(s.tables.Feed, column)
	}
	if err != nil {
		return nil, err
	}
	err = s.feeds.Warehouse.Each(ctx, fmt.Sprintf("SELECT DISTINCT arrayJoin(%s) FROM %s", texts, s.from), nil, func(row warehouse.Row) error {
		var text string
		err := row.Scan(&text)
		if value, readable := typer.Canonical(text); readable && slices.Contains(values, value) {
			found = append(found, text)
		}
		return err
	})
	return found, err
}
