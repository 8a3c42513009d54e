package project

import (
	"cmp"
	"time"
)

// Bound is a range that a measure, or its change, must stay in.
type Bound struct {
	Measure string   `yaml:"measure"`
	Grain   string   `yaml:"grain"`
	By      []string `yaml:"by"`
	// Change is empty, or the comparison whose result is bounded in place of the value.
	Change string  `yaml:"change"`
	Min    *Number `yaml:"min"`
	Max    *Number `yaml:"max"`
	// Since is the first day that is judged, if not all are.
	Since string `yaml:"since"`
}

func (b *Bound) check(k *KPI, path string) {
	d := k.document
	if m, err := k.Measure(b.Measure); err != nil {
		d.fail(path+".measure", "%v", err)
	} else if m.Field != nil && !m.Numeric() {
		d.fail(path+".measure", "%q is not a number", b.Measure)
	}
	b.Grain = cmp.Or(b.Grain, "day")
	oneOf(d, path+".grain", "grain", &b.Grain, Grains...)
	if clock, err := k.Feed.Field(k.Feed.Time); err == nil && !clock.Type.HasClock() && b.Grain == "hour" {
		d.fail(path+".grain", "%q is a date, so there are no hours", clock.Name)
	}
	for _, name := range b.By {
		if _, err := k.Dimension(name); err != nil {
			d.fail(path+".by", "%v", err)
		}
	}
	if b.Change != "" {
		oneOf(d, path+".change", "change", &b.Change, "pop", "yoy")
	}
	if b.Min == nil && b.Max == nil || b.Min != nil && b.Max != nil && b.Min.GreaterThan(b.Max.Decimal) {
		d.fail(path, "a bound needs a `min`, a `max`, or both in that order")
	}
	if _, err := time.Parse(time.DateOnly, b.Since); err != nil && b.Since != "" {
		d.fail(path+".since", "%q is not a day; write one such as 2024-03-05", b.Since)
	}
}
