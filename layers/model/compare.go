package model

import (
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const (
	// floatTolerance allows for the order in which floats were added.
	floatTolerance = 1e-9
	// mostExamples is how many rows a difference quotes.
	mostExamples = 4
)

// compare words the difference between two parenthesised queries for a model's rows. It is empty if they have the same.
func compare(ctx context.Context, w warehouse.Reader, model *project.Feed, stored, computed string) (string, error) {
	ctx = forQuery(ctx)
	if same, err := sameHashes(ctx, w, model, stored, computed); err != nil || same {
		return "", err
	}
	var exact, texts []string
	differ := []string{"sum(_sign) != 0"}
	for _, field := range model.Fields {
		name := warehouse.Name(field.Name)
		value := fmt.Sprintf("ifNull(toString(%s), 'null')", name)
		if field.Type == coltype.Float {
			differ = append(differ, fmt.Sprintf("sum(_sign * isNull(%s)) != 0 OR ifNull(abs(sum(_sign * %[1]s)) > %g * (1 + sum(abs(%[1]s))), false)", name, floatTolerance))
			value = fmt.Sprintf("arrayStringConcat(arrayDistinct(groupArray(2)(%s)), ' / ')", value)
		} else {
			exact = append(exact, name)
		}
		texts = append(texts, fmt.Sprintf("concat(%s, %s)", warehouse.Text(field.Name+"="), value))
	}
	columns := warehouse.List(model.Fields, func(field *project.Field) string { return warehouse.Name(field.Name) })
	query := fmt.Sprintf(`SELECT _text, _surplus, toInt64(sum(greatest(abs(_surplus), 1)) OVER ()) FROM (
			SELECT arrayStringConcat([%s], ', ') AS _text, toInt64(sum(_sign)) AS _surplus
			FROM (SELECT %s, 1 AS _sign, 0 AS _all FROM %s UNION ALL SELECT %[2]s, -1, 0 FROM %[4]s) GROUP BY %s HAVING %s
		) ORDER BY _text LIMIT %d`, strings.Join(texts, ", "), columns, stored, computed, strings.Join(append(exact, "_all"), ", "), strings.Join(differ, " OR "), mostExamples)
	var examples []string
	var rows int64
	err := w.Each(ctx, query, nil, func(row warehouse.Row) error {
		var text string
		var surplus int64
		err := row.Scan(&text, &surplus, &rows)
		switch {
		case surplus > 0:
			text = message.Text("model.only_built_row", "row", text)
		case surplus < 0:
			text = message.Text("model.only_computed_row", "row", text)
		}
		examples = append(examples, text)
		return err
	})
	if err != nil || examples == nil {
		return "", err
	}
	return message.Text("model.rows_differ", "rows", rows, "examples", strings.Join(examples, "; ")), nil
}

// sameHashes is the quick way, in no memory, to find that two queries have exactly the same rows.
func sameHashes(ctx context.Context, w warehouse.Reader, model *project.Feed, first, second string) (same bool, err error) {
	values := warehouse.List(model.Fields, func(field *project.Field) string {
		name := warehouse.Name(field.Name)
		if field.Required {
			return "assumeNotNull(" + name + ")"
		}
		return fmt.Sprintf("isNull(%s), ifNull(%[1]s, defaultValueOfTypeName(%s))", name, warehouse.Text(warehouse.BaseType(field, model.Zone)))
	})
	err = w.One(ctx, fmt.Sprintf("SELECT toBool(ifNull((SELECT (count(), sum(cityHash64(%s))) FROM %s) = (SELECT (count(), sum(cityHash64(%[1]s))) FROM %[3]s), 0))",
		values, first, second), &same)
	return same, err
}
