package kpi

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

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
			for _, text := range conditions[name] {
				value, ok := spell(dimension.Field, text, q.plan.Feed.Zone)
				if !ok {
					return usage("%q is no value of %q, which is a %s", text, name, dimension.Field.TypeText())
				}
				f.values = append(f.values, value)
			}
			q.filters = append(q.filters, f)
		}
	}
	return nil
}

var plainNumber = regexp.MustCompile(`^-?\d{1,38}(\.\d{1,38})?$`)

// spell checks a value against its column's type, and writes it as ClickHouse reads it.
func spell(field *project.Field, text string, zone *time.Location) (value string, ok bool) {
	if field.Type == project.String || text == "" {
		return text, true
	}
	text = strings.TrimSpace(text)
	switch field.Type {
	case project.Int:
		number, err := strconv.ParseInt(text, 10, 64)
		return fmt.Sprint(number), err == nil
	case project.Bool:
		truth, err := strconv.ParseBool(text)
		return fmt.Sprint(truth), err == nil
	case project.Date:
		_, err := time.Parse(time.DateOnly, text)
		return text, err == nil
	case project.DateTime:
		at, err := time.Parse(time.RFC3339, text)
		return at.In(zone).Format("2006-01-02 15:04:05.000000"), err == nil
	}
	_, fraction, _ := strings.Cut(text, ".")
	return text, plainNumber.MatchString(text) && (field.Type == project.Float || len(strings.TrimRight(fraction, "0")) <= field.Scale)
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
			bound = append(bound, listEach(t.below(f.values), warehouse.Text))
		}
		if values := list(bound...); values != "" {
			alternatives = append(alternatives, fmt.Sprintf("%s IN (%s)", column, values))
		}
		conditions = append(conditions, anyOf(alternatives))
	}
	return conditions, params
}
