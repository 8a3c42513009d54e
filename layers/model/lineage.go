package model

import (
	"context"
	"errors"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/querytree"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Lineage says which columns of its inputs each column of a model is computed from. It reads no stored row.
func (t Tester) Lineage(ctx context.Context, model *project.Feed) (querytree.Lineage, error) {
	query := over(model, func(input *project.Feed) string {
		return querytree.AsTable(input.Name, feedtable.NoRows(definitionOf(input)))
	})
	var lines []string
	// ClickHouse runs scalar subqueries here, which may be slow or fail over inputs without rows. The lineage is then unknown.
	err := t.Reader.Warehouse.Each(warehouse.With(forQuery(ctx), warehouse.Settings{"max_execution_time": "5"}), querytree.Resolve(query), nil, func(row warehouse.Row) error {
		lines = append(lines, "")
		return row.Scan(&lines[len(lines)-1])
	})
	if _, refused := errors.AsType[*warehouse.Error](err); refused {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return querytree.Parse(lines).Lineage(), nil
}
