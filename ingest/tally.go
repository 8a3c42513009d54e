package ingest

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/store/control"
)

// Tally is what the reader itself counted in one input.
type Tally struct {
	Read int64
	// Repaired counts the readable rows in which a value was repaired.
	Repaired int64
	Details  control.Details
	// Err says why the input could not be read whole.
	Err error

	failedAt uint64
	totalAt  int64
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

// total sums exact values without allocating. Credits and debits each have 192 bits.
type total [2][3]uint64

func (t *total) add(v *coltype.Value) {
	side := &t[0]
	if v.Negative {
		side = &t[1]
	}
	var carry uint64
	side[0], carry = bits.Add64(side[0], v.Low, 0)
	side[1], carry = bits.Add64(side[1], v.High, carry)
	side[2] += carry
}

func (t *total) decimal(scale int) decimal.Decimal {
	var sides [2]big.Int
	for i, side := range t {
		sides[i].SetBits([]big.Word{big.Word(side[0]), big.Word(side[1]), big.Word(side[2])})
	}
	return decimal.NewFromBigInt(sides[0].Sub(&sides[0], &sides[1]), int32(-scale))
}
