package coltype

import (
	"bytes"
	"cmp"
	"math/big"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/message"
)

// Value is one typed cell.
type Value struct {
	// An int, a scaled decimal, a bool, a day or a microsecond is a sign and a 128-bit magnitude.
	Negative  bool
	High, Low uint64
	Float     float64
	Text      []byte

	// Open is the day that was written for "no start" or "no end", counted from 1970.
	Open int64

	Null bool
	// Plain tells whether SpellingSQL gives the received text back.
	Plain   bool
	Repairs Repair
}

// SetInt sets sign and magnitude.
func (v *Value) SetInt(n int64) {
	v.Negative, v.High, v.Low = n < 0, 0, uint64(n)
	if n < 0 {
		v.Low = -v.Low
	}
}

// Number is the sign and the magnitude as a decimal with so many places.
func (v *Value) Number(scale int) decimal.Decimal {
	number := new(big.Int).SetUint64(v.High)
	number.Lsh(number, 64).Or(number, new(big.Int).SetUint64(v.Low))
	if v.Negative {
		number.Neg(number)
	}
	return decimal.NewFromBigInt(number, -int32(scale))
}

// Compare orders two values of one column.
func (v *Value) Compare(other *Value) int {
	magnitude := cmp.Or(cmp.Compare(v.High, other.High), cmp.Compare(v.Low, other.Low))
	switch {
	case v.Negative && other.Negative:
		return -magnitude
	case v.Negative:
		return -1
	case other.Negative:
		return 1
	}
	return cmp.Or(magnitude, cmp.Compare(v.Float, other.Float), bytes.Compare(v.Text, other.Text))
}

// Problem is what is wrong with a cell. It never quotes the cell, which may be masked.
type Problem struct {
	Rule    string
	Message *message.Message
}

func typeProblem(code message.Code, args ...any) *Problem {
	return &Problem{"type", message.New(code, args...)}
}

// Repair is a set of ways in which a value was repaired.
type Repair uint16

// The repairs.
const (
	RepairTrim Repair = 1 << iota
	RepairWidth
	RepairNumber
	RepairRound
	RepairDefault
	RepairNormalize
	RepairStrip
	RepairReplace
	RepairClock
	RepairOpenEnd
	RepairExtract
)

// RepairNames has the name of each repair, by the place of its bit.
var RepairNames = [...]string{"trimmed", "width", "number_format", "rounded", "default", "normalized", "stripped", "replaced", "clock_change", "open_end", "extracted"}
