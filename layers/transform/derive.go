package transform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// addDerive computes a column, and rejects the rows whose value its type cannot hold exactly.
func (p *Plan) addDerive(d *project.Derive) {
	// A rule such as `quantity != 0` shields a derivation, unless a reject needs its value to be placed.
	spared := p.AnyFlag(Filtered, Filtered) + " OR " + cmp.Or(p.failing, "0")
	if !p.places(d) {
		spared += fmt.Sprintf(" OR _fault = %d OR %s", Malformed, p.AnyFlag(RuleFailed, RuleFailed))
	}
	raw := fmt.Sprintf("_derived%d", len(p.levels))
	p.add(fmt.Sprintf("if(%s, NULL, %s) AS %s", spared, d.SQL.SQL(), raw))
	p.levels = append(p.levels, level{})
	value, exact := p.convert(raw, p.inputs.Families[d.Name], d)
	p.add(fmt.Sprintf("if(%s, %s, NULL) AS %s", exact, value, warehouse.Name(d.Name)))
	why := message.New("row.derived_invalid", "type", d.TypeText())
	if d.Type.Exact() && !d.Round {
		why = message.New("row.derived_inexact", "type", d.TypeText())
	}
	p.addCheck(fmt.Sprintf("isNotNull(%s) AND isNull(%s) AND _fault != %d", raw, warehouse.Name(d.Name), Malformed),
		Check{Verdict: Mistyped, Column: d.Name, Rule: "type", Message: why})
	p.levels = append(p.levels, level{})
}

// places tells whether a step's columns lead to a row's key, its time or a lookup.
func (p *Plan) places(step project.Step) bool {
	if _, isLookup := step.(*project.Lookup); isLookup {
		return true
	}
	return slices.ContainsFunc(step.Gives(), func(name string) bool { return name == p.Feed.Time || slices.Contains(p.Feed.Identity(), name) }) ||
		slices.ContainsFunc(p.Feed.Steps, func(other project.Step) bool { return project.Serves(step, other) && p.places(other) })
}

// convert gives SQL for raw in the derived column's type, and for whether that is its true value.
func (p *Plan) convert(raw, family string, d *project.Derive) (value, exact string) {
	cast := func(value string) string {
		return fmt.Sprintf("accurateCastOrNull(%s, %s)", value, warehouse.Text(warehouse.BaseType(&d.Field, p.Feed.Zone)))
	}
	return d.Definition().ConvertSQL(coltype.Conversion{SQL: raw, Family: family, Round: d.Round, Bounded: d.Name == p.Feed.Time, Cast: cast})
}
