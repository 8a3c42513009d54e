package transform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	switch {
	case d.Type == project.String:
		return fmt.Sprintf("toString(%s)", raw), "1"
	case d.Type == project.Float:
		return fmt.Sprintf("toFloat64OrNull(toString(%s))", raw), fmt.Sprintf("isFinite(toFloat64OrNull(toString(%s)))", raw)
	case d.Type.Temporal() && family == "String":
		// ClickHouse would turn 30 February into 1 March; the day must read back as it was written.
		return cast(raw), fmt.Sprintf(`extractAll(left(toString(%s), 10), '0*(\\d+)') = arraySlice(extractAll(ifNull(%s, ''), '0*(\\d+)'), 1, 3)
			OR toString(toYYYYMMDD(%[1]s)) = %[2]s`, "assumeNotNull("+cast(raw)+")", raw)
	case d.Type.Temporal():
		return cast(raw), fmt.Sprintf("toYear(%s) BETWEEN 1900 AND 2261", cast(raw))
	case d.Type == project.Bool:
		return cast(raw), "1"
	}
	if !strings.HasPrefix(family, "Decimal") && !strings.Contains(family, "Int") && family != "Bool" {
		// Through its shortest spelling, the float 0.29 is 0.29 and not 0.28999….
		raw = fmt.Sprintf("toDecimal256OrNull(nullIf(toString(%s), ''), 36)", raw)
	}
	if d.Round {
		raw = fmt.Sprintf("round(%s, %d)", raw, d.Scale)
	}
	exact = fmt.Sprintf("round(%[1]s, %[2]d) = %[1]s", raw, d.Scale)
	if d.Type == project.Decimal {
		exact += fmt.Sprintf(" AND abs(toDecimal256(%s, 0)) < toDecimal256('1%s', 0)", raw, strings.Repeat("0", d.Precision-d.Scale))
	}
	return cast(raw), exact
}
