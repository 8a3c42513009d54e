package project

import (
	"cmp"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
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
		d.add(path+".measure", err)
	} else if m.Field != nil && !m.Numeric() {
		d.fail(path+".measure", "kpi.not_a_number", "name", b.Measure)
	} else if m.Kind.Balance() && b.Grain == "hour" {
		d.fail(path+".grain", "kpi.balance_has_no_hours", "measure", m.Name)
	}
	b.Grain = cmp.Or(b.Grain, "day")
	oneOf(d, path+".grain", "noun.grain", &b.Grain, Grains...)
	if clock, err := k.Feed.Field(k.Feed.Time); err == nil && !clock.Type.HasClock() && b.Grain == "hour" {
		d.fail(path+".grain", "kpi.no_hours", "column", clock.Name)
	}
	for _, name := range b.By {
		if _, err := k.Dimension(name); err != nil {
			d.add(path+".by", err)
		}
	}
	if b.Change != "" {
		oneOf(d, path+".change", "noun.change", &b.Change, "pop", "yoy")
	}
	if b.Min == nil && b.Max == nil || b.Min != nil && b.Max != nil && b.Min.GreaterThan(b.Max.Decimal) {
		d.fail(path, "kpi.bound_incomplete")
	}
	if _, err := time.Parse(time.DateOnly, b.Since); err != nil && b.Since != "" {
		d.fail(path+".since", "kpi.day_invalid", "text", b.Since)
	}
}

// checkHourlyBounds is for a computed measure, whose operands are known only after its KPI's bounds were checked.
func (m *Measure) checkHourlyBounds() error {
	hourly := func(b *Bound) bool { return b.Measure == m.Name && b.Grain == "hour" }
	if m.ReadsBalance() && (slices.ContainsFunc(m.KPI.Bounds, hourly) || slices.ContainsFunc(m.KPI.Alerts, func(a *Alert) bool { return hourly(&a.Bound) })) {
		return message.Error("kpi.balance_has_no_hours", "measure", m.Name)
	}
	return nil
}
