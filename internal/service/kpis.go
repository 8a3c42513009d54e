package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
)

// KPI says what can be asked of one.
type KPI struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description"`
	Feed        string `json:"feed"`
	Dimensions  []Term `json:"dimensions" nullable:"false"`
	Measures    []Term `json:"measures" nullable:"false"`
}

// Term is a dimension or a measure.
type Term struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
	Hierarchy   string `json:"hierarchy,omitempty" doc:"The dictionary that arranges a dimension's values in a tree."`
}

// mayAsk demands that each column of the scope is a dimension, and that each feed which is read is within reach.
func (a KPIs) mayAsk(k *project.KPI) bool {
	for name := range a.r.Who.Scope {
		if _, err := k.Dimension(name); err != nil {
			return false
		}
	}
	return !slices.ContainsFunc(k.Reads(), func(feed *project.Feed) bool { return !a.r.Who.Reaches(feed) })
}

func (a KPIs) askable() []*project.KPI {
	return slices.DeleteFunc(slices.Clone(a.r.Project.KPIs), func(k *project.KPI) bool { return !a.mayAsk(k) })
}

// List lists those that the user may ask for.
func (a KPIs) List(_ context.Context, page *Page) (*List[KPI], error) {
	if err := a.r.Need(access.Analyst); err != nil {
		return nil, err
	}
	var all []KPI
	for _, k := range a.askable() {
		listed := KPI{Name: k.Name, Label: cmp.Or(k.Label, k.Name), Description: k.Description, Feed: k.Feed.Name, Dimensions: []Term{}, Measures: []Term{}}
		for _, d := range k.Dimensions {
			term := Term{Name: d.Name, Label: cmp.Or(d.Label, d.Name)}
			if d.Hierarchy != nil {
				term.Hierarchy = d.Hierarchy.Name
			}
			listed.Dimensions = append(listed.Dimensions, term)
		}
		for _, m := range k.Measures {
			if !m.Hidden {
				listed.Measures = append(listed.Measures, Term{Name: m.Name, Label: cmp.Or(m.Label, m.Name), Description: m.Description})
			}
		}
		all = append(all, listed)
	}
	return pageOf(all, page)
}

func (a KPIs) kpi(name string) (*project.KPI, error) {
	if err := a.r.Need(access.Analyst); err != nil {
		return nil, err
	}
	k, err := a.r.Project.KPI(name)
	if err == nil && a.mayAsk(k) {
		return k, nil
	} else if a.r.Who.Limited() {
		return nil, forbidden("access.kpi_forbidden", "kpi", name)
	}
	return nil, NotFound{err}
}

// KPITest is the last result of one of a KPI's tests.
type KPITest struct {
	Test     string     `json:"test"`
	Passed   bool       `json:"passed"`
	RanAt    *time.Time `json:"ran_at"`
	Failures []string   `json:"failures" nullable:"false" doc:"Left empty for an asker who has a scope."`
}

// Tests lists how a KPI's tests stand.
func (a KPIs) Tests(ctx context.Context, q *Named) (*List[KPITest], error) {
	k, err := a.kpi(q.Name)
	if err != nil {
		return nil, err
	}
	results, err := a.r.control.LatestKPITests(ctx, k.Name)
	if err != nil {
		return nil, err
	}
	tests := make([]KPITest, len(results))
	for i, r := range results {
		tests[i] = KPITest{r.Test, len(r.Failures) == 0, a.r.local(&r.RanAt), []string{}}
		if !a.r.Who.Scoped() {
			tests[i].Failures = append(tests[i].Failures, r.Failures...)
		}
	}
	return pageOf(tests, &q.Page)
}
