package ingest

import (
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// Tally is what the reader itself counted in one input.
type Tally struct {
	Read int64
	// Repaired counts the readable rows in which a value was repaired.
	Repaired int64
	// Faulty counts those with a Fault.
	Faulty  int64
	Details control.Details
	// Err says why the input could not be read whole.
	Err error

	failedAt uint64
	text     textCount
	encoding string
	// currencies has those that each column's marks name.
	currencies map[string][]string
	clocks     map[string]coltype.Clocks
	tables     []*tableTotals
}

// fail keeps the error that lies first in the input, whichever worker met it first.
func (t *Tally) fail(err error, row uint64) {
	if err != nil && (t.Err == nil || row < t.failedAt) {
		t.Err, t.failedAt = err, row
	}
}

func (t *Tally) countRepairs(column, repair string, values int64) {
	at := slices.IndexFunc(t.Details.Repairs, func(r control.RepairCount) bool { return r.Column == column && r.Repair == repair })
	if at < 0 {
		t.Details.Repairs = append(t.Details.Repairs, control.RepairCount{Column: column, Repair: repair, Values: values})
	} else {
		t.Details.Repairs[at].Values += values
	}
}

func (t *Tally) addTotal(column string, sum decimal.Decimal) {
	if t.Details.Totals == nil {
		t.Details.Totals = map[string]decimal.Decimal{}
	}
	t.Details.Totals[column] = t.Details.Totals[column].Add(sum)
}

func (t *Tally) addCurrencies(column string, currencies []string) {
	if len(currencies) == 0 {
		return
	} else if t.currencies == nil {
		t.currencies = map[string][]string{}
	}
	t.currencies[column] = slices.Compact(slices.Sorted(slices.Values(append(t.currencies[column], currencies...))))
}

func (t *Tally) addClocks(column string, clocks coltype.Clocks) {
	if clocks == 0 {
		return
	} else if t.clocks == nil {
		t.clocks = map[string]coltype.Clocks{}
	}
	if t.clocks[column] |= clocks; t.clocks[column]&coltype.WithOffset == 0 {
		return
	} else if t.Details.Offsets == nil {
		t.Details.Offsets = map[string]bool{}
	}
	t.Details.Offsets[column] = t.clocks[column] == coltype.WithOffset
}

// finish judges what only the whole input shows.
func (t *Tally) finish() {
	if err := t.text.wrongEncoding(t.encoding, severalBadRows); err != nil {
		t.Err = err
	}
	for _, column := range slices.Sorted(maps.Keys(t.currencies)) {
		if named := t.currencies[column]; len(named) > 1 {
			t.Details.Doubts = append(t.Details.Doubts, control.Doubt{Reason: message.Text("file.currencies_mixed", "column", column, "currencies", strings.Join(named, " and "))})
		} else {
			t.Details.Currencies = append(t.Details.Currencies, control.Currency{Column: column, Code: named[0]})
		}
	}
	for _, table := range t.tables {
		t.Details.Doubts = append(t.Details.Doubts, table.doubts()...)
	}
}
