package ingest

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// figures is what one worker has seen of a column in its current piece.
type figures struct {
	exact total
	float float64
	// least and most bound the values, in units of the column's last place.
	least, most float64
	// last is the latest value, in the same units.
	last float64
	// gaps counts the rows that have no value, and unreadable is set once that is for a fault.
	gaps       int64
	unreadable bool
}

var noFigures = figures{least: math.Inf(1), most: math.Inf(-1)}

func (f *figures) add(v *coltype.Value) {
	f.exact.add(v)
	f.float += v.Float
	size := sizeOf(v)
	f.last = size
	if size < f.least {
		f.least = size
	}
	if size > f.most {
		f.most = size
	}
}

// sizeOf is a number of any type, near enough to compare it with others of its column.
func sizeOf(v *coltype.Value) float64 {
	size := float64(v.Low) + v.Float
	if v.High != 0 {
		size += math.Ldexp(float64(v.High), 64)
	}
	if v.Negative {
		return -size
	}
	return size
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

// summary is the figures of a table's data rows, up to some row.
type summary struct {
	rows    int64
	columns []columnSummary
	// last has the cells of the last of those rows.
	last     []string
	lastRow  uint64
	lastLine int64
}

type columnSummary struct {
	name string
	// last is the value in the last row, unless lastIsGap.
	sum, last                    decimal.Decimal
	least, most                  float64
	gaps                         int64
	lastIsGap, unreadable, inKey bool
}

// summary sums up the column's current piece, whose last data row has some place in the block.
func (c *column) summary(last int) columnSummary {
	f := &c.figures
	s := columnSummary{name: c.Name, inKey: c.keyMask != 0, lastIsGap: c.nulls[last] == 1, least: f.least, most: f.most, gaps: f.gaps, unreadable: f.unreadable || math.IsInf(f.float, 0) || math.IsNaN(f.float)}
	if c.Type.Exact() {
		s.sum, s.last = f.exact.decimal(c.Scale), decimal.NewFromFloat(f.last).Shift(int32(-c.Scale))
	} else if !s.unreadable {
		s.sum, s.last = decimal.NewFromFloat(f.float), decimal.NewFromFloat(f.last)
	}
	return s
}

// plus adds the rows that follow.
func (s summary) plus(later summary) summary {
	if later.rows == 0 {
		return s
	} else if s.rows == 0 {
		return later
	}
	both := summary{rows: s.rows + later.rows, last: later.last, lastRow: later.lastRow, lastLine: later.lastLine}
	for i, a := range s.columns {
		b := later.columns[i]
		b.sum, b.least, b.most = a.sum.Add(b.sum), min(a.least, b.least), max(a.most, b.most)
		b.gaps, b.unreadable = a.gaps+b.gaps, a.unreadable || b.unreadable
		both.columns = append(both.columns, b)
	}
	return both
}

// lastIsSum finds a total that has no label: a last row that lacks a value which all others have, and has their sum in the column that it gives.
func (s summary) lastIsSum() *columnSummary {
	// A row that cannot be read is rejected anyway.
	if s.rows < 3 || !slices.ContainsFunc(s.columns, func(c columnSummary) bool { return c.lastIsGap && c.gaps == 1 && !c.unreadable }) {
		return nil
	}
	for i, c := range s.columns {
		// A key or a counter, as in 1, 2 and 3, adds up by chance.
		if !c.lastIsGap && !c.inKey && c.last.Abs().GreaterThan(decimal.NewFromInt(s.rows)) && c.gaps < s.rows-2 && c.sum.Equal(c.last.Add(c.last)) {
			return &s.columns[i]
		}
	}
	return nil
}

func (s summary) column(i int) columnSummary {
	if s.rows == 0 {
		return columnSummary{least: noFigures.least, most: noFigures.most}
	}
	return s.columns[i]
}
