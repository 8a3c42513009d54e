package model

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// row has the text of some columns. Nil is null.
type row = map[string]*string

// tryExample words how the query's rows over an example's inputs differ from those that it expects.
func tryExample(ctx context.Context, w warehouse.Reader, model *project.Feed, example *project.ModelExample) (string, error) {
	query := over(model, func(input *project.Feed) string { return exampleRows(input, example.Inputs[input.Name]) })
	texts := warehouse.List(model.Fields, func(field *project.Field) string {
		return field.Definition().SpellingSQL(warehouse.Name(field.Name))
	})
	var got []row
	err := w.Each(forQuery(ctx), fmt.Sprintf("SELECT CAST([%s], 'Array(Nullable(String))') AS _cells FROM %s ORDER BY _cells", texts, typed(model, query, "true")), nil, func(scanned warehouse.Row) error {
		var cells []*string
		err := scanned.Scan(&cells)
		got = append(got, row{})
		for i, cell := range cells {
			got[len(got)-1][model.Fields[i].Name] = cell
		}
		return err
	})
	return unmatched(model, example.Expect, got), err
}

// exampleRows is a query for an input's rows. A column that a row leaves out is null or, if it cannot be, empty or zero.
func exampleRows(input *project.Feed, rows []row) string {
	fields := input.Fields
	if input.Time == "" {
		fields = append(slices.Clip(fields), feedtable.TimeField(input))
	}
	selects := []string{feedtable.NoRows(definitionOf(input))}
	for _, cells := range rows {
		selects = append(selects, "SELECT "+warehouse.List(fields, func(field *project.Field) string {
			sqlType := warehouse.Text(storageType(field, input.Zone))
			if text := cells[field.Name]; text != nil {
				return fmt.Sprintf("CAST(CAST(%s, %s), %s)", warehouse.Text(*text), warehouse.Text(warehouse.BaseType(field, input.Zone)), sqlType)
			}
			return fmt.Sprintf("defaultValueOfTypeName(%s)", sqlType)
		}))
	}
	return strings.Join(selects, " UNION ALL ")
}

// unmatched pairs each expected row with one of the result, those that name most columns first, and words what is left on both sides.
func unmatched(model *project.Feed, expected, got []row) string {
	var differences []string
	for _, want := range slices.SortedStableFunc(slices.Values(expected), func(a, b row) int { return len(b) - len(a) }) {
		at := slices.IndexFunc(got, func(have row) bool {
			return !slices.ContainsFunc(model.Fields, func(field *project.Field) bool {
				text, named := want[field.Name]
				return named && !sameValue(field, text, have[field.Name])
			})
		})
		if at < 0 {
			differences = append(differences, message.Text("model.row_missing", "row", spell(want)))
		} else {
			got = slices.Delete(got, at, at+1)
		}
	}
	for _, have := range got[:min(len(got), mostExamples)] {
		differences = append(differences, message.Text("model.row_unexpected", "row", spell(have)))
	}
	return strings.Join(differences, "; ")
}

// sameValue compares a float to as many places as the example gives.
func sameValue(field *project.Field, want, have *string) bool {
	if want == nil || have == nil || !field.Type.Numeric() {
		return want == have || want != nil && have != nil && *want == *have
	}
	wanted, err := decimal.NewFromString(*want)
	number, _ := decimal.NewFromString(*have) // ClickHouse wrote it
	if field.Type == coltype.Float && wanted.Exponent() < 0 {
		number = number.Round(-wanted.Exponent())
	}
	return err == nil && wanted.Equal(number)
}

func spell(cells row) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		text := "null"
		if cells[name] != nil {
			text = *cells[name]
		}
		parts = append(parts, name+"="+text)
	}
	return strings.Join(parts, ", ")
}
