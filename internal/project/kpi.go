package project

import (
	"slices"
	"strings"
)

// KPI is a set of measures over one feed.
type KPI struct {
	Label       string       `yaml:"label"`
	Description string       `yaml:"description"`
	FeedName    string       `yaml:"feed"`
	Where       Expression   `yaml:"where"`
	Dimensions  []*Dimension `yaml:"dimensions"`
	Measures    []*Measure   `yaml:"measures"`
	Bounds      []*Bound     `yaml:"bounds"`
	Alerts      []*Alert     `yaml:"alerts"`
	Examples    []*Example   `yaml:"examples"`

	Name string `yaml:"-"`
	Feed *Feed  `yaml:"-"`

	document *document
}

// The columns that an answer has beside dimensions and measures.
const (
	PeriodColumn   = "period"
	PartialColumn  = "partial"
	SubtotalColumn = "subtotal"
)

// Grains are the lengths of period, shortest first.
var Grains = []string{"hour", "day", "week", "month", "quarter", "year"}

// View names the KPI's view for tools that speak SQL.
func (k *KPI) View() string { return KPIViewPrefix + k.Name }

func (p *Project) readKPIs() []*document {
	var documents []*document
	for name, file := range definitions(p.Dir, "kpis") {
		k := &KPI{Name: name}
		if k.document = readDocument(p.Dir, file, k); len(k.document.faults) == 0 {
			k.check(p)
		}
		if twin, err := p.KPI(name); err == nil {
			k.document.fail("", "name.taken", "name", name, "file", twin.document.file)
		} else if twin := p.feedNamed(k.View()); twin != nil {
			k.document.fail("", "kpi.view_name_taken", "view", k.View(), "file", twin.document.file)
		}
		p.KPIs, documents = append(p.KPIs, k), append(documents, k.document)
	}
	return documents
}

func (k *KPI) check(p *Project) {
	d := k.document
	d.checkStoreName("", "noun.kpi", k.Name)
	var err error
	if k.Feed, err = p.Feed(k.FeedName); err != nil {
		d.add("feed", err)
		return
	} else if k.Feed.Load == SCD2 && k.Feed.Time == ValidTo {
		d.fail("feed", "day.kpi_by_end", "feed", k.FeedName)
	}
	if len(k.Measures) == 0 || slices.Contains(k.Measures, nil) || slices.Contains(k.Dimensions, nil) ||
		slices.Contains(k.Bounds, nil) || slices.Contains(k.Examples, nil) {
		d.fail("measures", "kpi.measures_missing")
		return
	}
	k.bindComponent()
	if len(d.faults) > 0 {
		return
	}
	if !k.Where.Empty() {
		k.Where.check(d, "where")
	}
	taken := []string{PeriodColumn, PartialColumn, SubtotalColumn}
	reserved := strings.Join(taken, ", ")
	claim := func(path, name string) {
		if slices.Contains(taken, name) {
			d.fail(path, "kpi.name_taken", "name", name, "reserved", reserved)
		}
		taken = append(taken, name)
	}
	for i, dimension := range k.Dimensions {
		dimension.check(p, k, item("dimensions", i))
		claim(item("dimensions", i), dimension.Name)
	}
	for i, measure := range k.Measures {
		measure.check(k, item("measures", i))
		claim(item("measures", i), measure.Name)
	}
	for i, bound := range k.Bounds {
		bound.check(k, item("bounds", i))
	}
	k.checkAlerts(p)
	for i, example := range k.Examples {
		example.check(p, k.Feed, d, item("examples", i))
	}
}

// Dimension finds one of the KPI's dimensions.
func (k *KPI) Dimension(name string) (*Dimension, error) {
	return find("noun.dimension", name, k.Dimensions, func(d *Dimension) string { return d.Name })
}

// Measure finds one of the KPI's measures.
func (k *KPI) Measure(name string) (*Measure, error) {
	return find("noun.measure", name, k.Measures, func(m *Measure) string { return m.Name })
}

// Reads lists the feeds whose rows go into the KPI's answers, its own first.
func (k *KPI) Reads() []*Feed {
	feeds := []*Feed{k.Feed}
	var visit func(*Measure)
	visit = func(m *Measure) {
		if !slices.Contains(feeds, m.KPI.Feed) {
			feeds = append(feeds, m.KPI.Feed)
		}
		if m.Formula != nil {
			for _, operand := range m.Formula.Operands() {
				visit(operand)
			}
		}
	}
	for _, m := range k.Measures {
		visit(m)
	}
	return feeds
}

// Consulted is Reads, with the feeds that the KPI's conditions name in a subquery.
func (p *Project) Consulted(k *KPI) []*Feed {
	feeds, conditions := k.Reads(), []Expression{k.Where}
	for _, m := range k.Measures {
		conditions = append(conditions, m.Where)
	}
	for _, condition := range conditions {
		for _, feed := range p.feedsIn(condition) {
			if !slices.Contains(feeds, feed) && !slices.ContainsFunc(k.Feed.Fields, func(field *Field) bool { return field.Name == feed.Name }) {
				feeds = append(feeds, feed)
			}
		}
	}
	return feeds
}
