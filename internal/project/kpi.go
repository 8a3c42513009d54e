package project

import "slices"

// KPI is a set of measures over one feed.
type KPI struct {
	Label      string       `yaml:"label"`
	FeedName   string       `yaml:"feed"`
	Where      Expression   `yaml:"where"`
	Dimensions []*Dimension `yaml:"dimensions"`
	Measures   []*Measure   `yaml:"measures"`

	Name string `yaml:"-"`
	Feed *Feed  `yaml:"-"`
}

func (p *Project) readKPIs() []*document {
	var documents []*document
	for name, file := range p.definitions("kpis") {
		k := &KPI{Name: name}
		d := readDocument(p.Dir, file, k)
		if len(d.faults) == 0 {
			k.check(p, d)
		}
		p.KPIs, documents = append(p.KPIs, k), append(documents, d)
	}
	return documents
}

func (k *KPI) check(p *Project, d *document) {
	d.checkStoreName("", "KPI", k.Name)
	var err error
	if k.Feed, err = p.Feed(k.FeedName); err != nil {
		d.fail("feed", "%v", err)
		return
	}
	if len(k.Measures) == 0 || slices.Contains(k.Measures, nil) || slices.Contains(k.Dimensions, nil) {
		d.fail("measures", "a KPI needs at least one measure, and no empty item")
		return
	}
	if !k.Where.Empty() {
		k.Where.check(d, "where")
	}
	taken := []string{"period"}
	claim := func(path, name string) {
		if slices.Contains(taken, name) {
			d.fail(path, "the name %q is taken: dimensions, measures and `period` each need their own", name)
		}
		taken = append(taken, name)
	}
	for i, dimension := range k.Dimensions {
		if dimension.Field, err = k.Feed.Field(dimension.Name); err != nil {
			d.fail(item("dimensions", i), "%v", err)
		}
		claim(item("dimensions", i), dimension.Name)
	}
	for i, measure := range k.Measures {
		measure.check(k, d, item("measures", i))
		claim(item("measures", i), measure.Name)
	}
}

// Dimension finds one of the KPI's dimensions.
func (k *KPI) Dimension(name string) (*Dimension, error) {
	return find("dimension", name, k.Dimensions, func(d *Dimension) string { return d.Name })
}

// Measure finds one of the KPI's measures.
func (k *KPI) Measure(name string) (*Measure, error) {
	return find("measure", name, k.Measures, func(m *Measure) string { return m.Name })
}
