package project

import (
	"maps"
	"reflect"
	"slices"
)

// Question has the options of `kpi query`, as a project's files write them.
type Question struct {
	Measures  []string `yaml:"measures,omitempty"`
	By        []string `yaml:"by,omitempty"`
	Grain     string   `yaml:"grain,omitempty"`
	From      string   `yaml:"from,omitempty"`
	To        string   `yaml:"to,omitempty"`
	Period    string   `yaml:"period,omitempty"`
	Where     []string `yaml:"where,omitempty"`
	Compare   []string `yaml:"compare,omitempty"`
	Moving    int      `yaml:"moving,omitempty"`
	Rollup    string   `yaml:"rollup,omitempty"`
	Depth     int      `yaml:"depth,omitempty"`
	Subtotals bool     `yaml:"subtotals,omitempty"`
	Sort      []string `yaml:"sort,omitempty"`
	Top       int      `yaml:"top,omitempty"`
	Fill      bool     `yaml:"fill,omitempty"`
}

// Empty tells whether no option is given.
func (q Question) Empty() bool { return reflect.ValueOf(q).IsZero() }

// Check finds the measures, dimensions and grain that a KPI lacks. The rest is for the KPI's engine to check.
func (q Question) Check(k *KPI) error {
	for _, name := range q.Measures {
		if _, err := k.Measure(name); err != nil {
			return err
		}
	}
	conditions, err := Conditions(q.Where)
	if err != nil {
		return err
	}
	dimensions := slices.Concat(q.By, slices.Sorted(maps.Keys(conditions)))
	if q.Rollup != "" {
		dimensions = append(dimensions, q.Rollup)
	}
	for _, name := range dimensions {
		if _, err := k.Dimension(name); err != nil {
			return err
		}
	}
	if q.Grain != "" && !slices.Contains(Grains, q.Grain) {
		return AsUsage(UnknownName("noun.grain", q.Grain, Grains))
	}
	return nil
}
