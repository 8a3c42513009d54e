package layers

import (
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// addLookup joins a dictionary as of one snapshot. ANY keeps a lookup from ever multiplying rows.
func (p *plan) addLookup(lookup *project.Lookup, at control.Snapshot) {
	p.dictionaries[lookup.Name] = at.Mark
	entry := []string{"1 AS _entry"}
	var on, nulls, taken []string
	for i, pair := range lookup.Match {
		ours := warehouse.Name(pair.Ours)
		nulls = append(nulls, fmt.Sprintf("isNull(%s)", ours))
		if theirs, _ := lookup.Dictionary.Field(pair.Theirs); theirs.Masked() {
			ours = p.mask(theirs.Mask, ours)
		}
		entry = append(entry, fmt.Sprintf("%s AS _match%d", warehouse.Name(pair.Theirs), i))
		on = append(on, fmt.Sprintf("%s = _match%d", ours, i))
	}
	for i, pair := range lookup.Take {
		entry = append(entry, fmt.Sprintf("%s AS _take%d", warehouse.Name(pair.Theirs), i))
		taken = append(taken, fmt.Sprintf("_take%d AS %s", i, warehouse.Name(pair.Ours)))
	}
	p.levels = append(p.levels, level{columns: taken, join: fmt.Sprintf("LEFT ANY JOIN (SELECT %s FROM %s) AS _dictionary ON %s",
		strings.Join(entry, ", "), p.entriesOf(lookup.Dictionary, at), strings.Join(on, " AND "))})
	if lookup.Missing == project.MissingReject {
		// A value that is null because of another problem is not a second problem.
		explained := fmt.Sprintf("_fault = %d OR %s OR (%s) AND (%s)",
			malformed, p.anyFlag(filtered, filtered), strings.Join(nulls, " OR "), p.anyFlag(1, duplicate))
		p.addCheck(fmt.Sprintf("isNull(_entry) AND NOT (%s)", explained), check{
			verdict: unmatched, column: lookup.Match[0].Ours, rule: "lookup " + lookup.Name,
			message: fmt.Sprintf("dictionary %s has no entry for this %s", lookup.Name, strings.Join(lookup.Match.Ours(), " and ")),
		})
	}
	p.levels = append(p.levels, level{})
}
