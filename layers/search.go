package layers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// declared gives nil for a column that is not read from the source.
func declared(feed *project.Feed, name string) *project.Column {
	if at := slices.IndexFunc(feed.Columns, func(c *project.Column) bool { return c.Name == name }); at >= 0 {
		return feed.Columns[at]
	}
	return nil
}

// sought gives the canonical values that some texts stand for: as pages write them, and as the source does.
func sought(feed *project.Feed, field *project.Field, texts []string) (values []string, err error) {
	typer, err := ingest.StoredTyper(field, feed.Zone)
	if column := declared(feed, field.Name); column != nil && !column.Masked() {
		typer, err = ingest.SourceTyper(feed, column)
	}
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		if text == "" || field.Type == project.String {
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

// rowsHaving is a condition on DW's columns: each has a value that one of its texts stands for.
func rowsHaving(feed *project.Feed, columns map[string][]string, spell func(string) string) (string, error) {
	conditions := []string{"1"}
	for name, texts := range columns {
		field, err := feed.Field(name)
		if err != nil {
			return "", project.InParameter("where", err)
		}
		values, err := sought(feed, field, texts)
		if err != nil {
			return "", err
		}
		conditions = append(conditions, fmt.Sprintf("has([%s], %s)", joinEach(values, spell), ingest.CanonicalSQL(field)))
	}
	return strings.Join(conditions, " AND "), nil
}

// rejectSearch finds rejects by their values. ODS_ERR has only the texts as they came, so the reader
// types each distinct one, and the condition lists those that give a value which is sought.
type rejectSearch struct {
	*Loader
	tables
	// from is what follows FROM in a query for the rejects.
	from  string
	spell func(string) string
}

// inScope is a condition for the rejects in which a column is known to have one of some values, spelled as DW has them.
func (s rejectSearch) inScope(ctx context.Context, field *project.Field, values []string) (string, error) {
	name := warehouse.Text(field.Name)
	column := declared(s.feed, field.Name)
	if column == nil || column.Masked() {
		return fmt.Sprintf("has([%s], concat(found[%s], masks[%[2]s]))", joinEach(values, s.spell), name), nil
	}
	texts := fmt.Sprintf("if(mapContains(received, %[1]s), [received[%[1]s]], [])", name)
	spellings, err := s.spellings(ctx, field, texts, values)
	return fmt.Sprintf("hasAny(%s, [%s])", texts, joinEach(spellings, s.spell)), err
}

// having is a condition for the rejects in which a column shows one of some texts, or their value in another spelling.
// It goes by what may be shown, so that a search tells nothing of a hidden value.
func (s rejectSearch) having(ctx context.Context, field *project.Field, texts []string) (string, error) {
	values, err := sought(s.feed, field, texts)
	if err != nil {
		return "", err
	}
	cells := fmt.Sprintf("[found[%s]]", warehouse.Text(field.Name))
	if s.feed.Declares(field.Name) {
		pieces, err := s.piecesOfMalformed(ctx, field, texts)
		if err != nil {
			return "", err
		}
		cells = fmt.Sprintf("if(class = '%s', %s, [%s])", classMalformed, pieces, s.shownCell(field.Name))
	}
	spellings, err := s.spellings(ctx, field, cells, values)
	trimmed := joinEach(texts, func(text string) string { return s.spell(strings.TrimSpace(text)) })
	return fmt.Sprintf("arrayExists(_cell -> has([%s], _cell) OR has([%s], trimBoth(_cell)), %s)",
		joinEach(append(spellings, texts...), s.spell), trimmed, cells), err
}

// piecesOfMalformed is SQL for the pieces of a malformed row's text that may be a column's cell. Nothing says which is.
// In a masked feed, a piece that may be a masked value counts only where DW shows the value in that column anyway.
func (s rejectSearch) piecesOfMalformed(ctx context.Context, field *project.Field, texts []string) (string, error) {
	if field.Masked() {
		return "emptyArrayString()", nil
	}
	raw := fmt.Sprintf("received['%s']", RawValue)
	// Delimited text, the same with decimal commas, and the formats that name their fields.
	pieces := joinEach([]string{`[^,;|"\t]+`, `[^;|"\t]+`, `[^,;"\t=:&<>{}\[\]]+`}, func(piece string) string {
		return fmt.Sprintf("extractAll(%s, %s)", raw, warehouse.Text(piece))
	})
	if separator := s.feed.Source.Separator; separator != "" {
		pieces += fmt.Sprintf(", arrayFilter(notEmpty, splitByString(%s, %s))", warehouse.Text(separator), raw)
	}
	for _, fixed := range s.feed.Source.Fields {
		if slices.Contains(declared(s.feed, field.Name).From, fixed.Name) {
			pieces += fmt.Sprintf(", [substringUTF8(%s, %d, %d)]", raw, fixed.Start, fixed.Width)
		}
	}
	pieces = fmt.Sprintf("arrayConcat(%s)", pieces)
	if len(maskedColumns(s.feed)) == 0 {
		return pieces, nil
	}
	published, err := s.publishes(ctx, field, texts)
	return fmt.Sprintf("arrayFilter(_piece -> %t OR NOT %s, %s)", published, s.mayBeMasked("_piece"), pieces), err
}

// publishes tells whether DW has each of some values in a column.
func (s rejectSearch) publishes(ctx context.Context, field *project.Field, texts []string) (bool, error) {
	states, err := s.control.Feeds(ctx)
	state := states[s.feed.Name]
	if err != nil || state.Shape == nil {
		return false, err
	}
	for _, text := range texts {
		params := warehouse.Params{}
		condition, err := rowsHaving(s.feed, map[string][]string{field.Name: {text}}, binder(params))
		if err != nil {
			return false, err
		}
		found := false
		query := fmt.Sprintf("SELECT 1 FROM (%s) WHERE %s LIMIT 1", s.liveRows(state.Snapshot, storedValue(field)), condition)
		err = s.warehouse.Each(ctx, query, params, func(warehouse.Row) error {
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
func (s rejectSearch) spellings(ctx context.Context, field *project.Field, texts string, values []string) (found []string, err error) {
	if field.Masked() {
		return nil, nil
	}
	typer, err := ingest.StoredTyper(field, s.feed.Zone)
	if column := declared(s.feed, field.Name); column != nil {
		typer, err = ingest.SourceTyper(s.feed, column)
	}
	if err != nil {
		return nil, err
	}
	err = s.warehouse.Each(ctx, fmt.Sprintf("SELECT DISTINCT arrayJoin(%s) FROM %s", texts, s.from), nil, func(row warehouse.Row) error {
		var text string
		err := row.Scan(&text)
		if value, readable := typer.Canonical(text); readable && slices.Contains(values, value) {
			found = append(found, text)
		}
		return err
	})
	return found, err
}
