package kpi

import (
	"math/big"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// balanceFollows demands that a period closes as the last of its shorter ones does, and that its mean is theirs, weighed by their days.
func balanceFollows(v *verdict, m *project.Measure, whole *result, total *row, parts *result, words string) {
	family := parts.familyOf(parts.query.plan.terms[m].leaf)
	var last, want figure
	sum, days := new(big.Rat), new(big.Rat)
	for _, s := range parts.slots {
		if part := parts.figure(m, parts.whole(), s.selected); part.exact != nil {
			weight := big.NewRat(family.reach(s.selected, parts.now).days(), 1)
			last = part
			days.Add(days, weight)
			sum.Add(sum, weight.Mul(weight, part.exact))
		}
	}
	relation := message.Text("kpitest.at_close_of")
	if want = last; m.Kind == project.DailyAvg && last.exact != nil {
		want, relation = exactly(sum.Quo(sum, days)), message.Text("kpitest.weighed_over")
	}
	value := whole.of(total, m)
	v.expect(value.equals(want), whole.place(total), m.Name, message.Text("kpitest.for_whole"), value, relation+" "+words, want)
}
