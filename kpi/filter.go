package kpi

import (
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// filter keeps the rows that have one of some values. Empty text stands for null.
type filter struct {
	dimension *project.Dimension
	values    []string
	// subtree is set when the values below these are meant too.
	subtree bool
}

func (q *query) resolveFilters() error {
	asked, err := project.Conditions(q.Where)
	if err != nil {
		return err
	}
	for i, conditions := range []map[string][]string{asked, q.Scope} {
		for _, name := range slices.Sorted(maps.Keys(conditions)) {
			dimension, err := q.plan.Dimension(name)
			if err != nil {
				return err
			}
			f := &filter{dimension: dimension, subtree: i == 0 && dimension == q.rolled}
			literal := dimension.Field.Definition().Literal
			for _, text := range conditions[name] {
				if text == "" {
					f.values = append(f.values, text)
					continue
				}
				value, ok := literal(text, q.plan.Feed.Zone)
				if !ok {
					return project.Usage("kpi.filter_value_invalid", "value", text, "dimension", name, "type", dimension.Field.TypeText())
				}
				f.values = append(f.values, value)
			}
			q.filters = append(q.filters, f)
		}
	}
	return nil
}

// conditions is the filters as SQL, with the values that it binds.
func (q *query) conditions(t *tree) (conditions []string, params warehouse.Params) {
	params = warehouse.Params{}
	for _, f := range q.filters {
		column := warehouse.Name(f.dimension.Name)
		var alternatives, bound []string
		for _, value := range f.values {
			if value == "" {
				alternatives = append(alternatives, fmt.Sprintf("isNull(%s)", column))
				continue
			}
			name := fmt.Sprint("p", len(params))
			params[name], bound = value, append(bound, "{"+name+":String}")
		}
		if f.subtree {
			bound = append(bound, listEach(t.Below(f.values...), warehouse.Text))
		}
		if values := list(bound...); values != "" {
			alternatives = append(alternatives, fmt.Sprintf("%s IN (%s)", column, values))
		}
		conditions = append(conditions, anyOf(alternatives))
	}
	return conditions, params
}
