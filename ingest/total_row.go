package ingest

import (
	"bytes"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// possibleTotal is a row that may be a total, as the feed's columns read it.
type possibleTotal struct {
	label
	row  uint64
	line int64
	// figures are its numbers, in columns outside the key.
	figures []figure
	// filled tells which columns have a value, and others whether one of them is neither a figure nor the label.
	filled []bool
	others bool
	// invalid is set if a cell cannot be read, misplaced if the label lies in a column that is no text,
	// and keyed if the row has a key of its own, apart from the label.
	invalid, misplaced, keyed bool
	// trailer is set for a record of the type T that follows one of the type D.
	trailer bool
	// before sums up the data rows above it.
	before summary
}

// figure is a number in a possibleTotal.
type figure struct {
	column *column
	at     int
	value  decimal.Decimal
	size   float64
	// places is how many decimal places are written.
	places int
}

// possibleTotalOf reads a record without storing it.
func (b *builder) possibleTotalOf(record *Record, found label) *possibleTotal {
	k := &possibleTotal{label: found, row: b.piece.firstRow + uint64(b.read), line: record.Line, filled: make([]bool, len(b.columns)), keyed: b.keyed}
	k.trailer = len(record.Cells) > 0 && trailer.Match(trim(record.Cells[0]))
	for i, c := range b.columns {
		if c.ofPath {
			k.filled[i] = true
			continue
		}
		from := b.piece.layout.cells[i]
		cell, labelled := b.cell(record.Cells, from), found.kind != unlabelled && slices.Contains(from, found.cell)
		currencies := c.parser.Currencies
		wrong := c.read(cell)
		c.parser.Currencies = currencies
		v := &c.parser.Value
		k.filled[i], k.invalid = !v.Null, k.invalid || wrong != nil
		k.misplaced = k.misplaced || labelled && c.layout != coltype.LayoutText
		k.keyed = k.keyed && (c.keyMask == 0 || !v.Null && !labelled)
		switch {
		case v.Null || labelled || v.Repairs&coltype.RepairDefault != 0:
		case !c.Type.Numeric() || c.keyMask != 0:
			k.others = true
		case c.Type.Exact():
			k.figures = append(k.figures, figure{c, i, v.Number(c.Scale), sizeOf(v), placesIn(cell, c.parser.DecimalMark)})
		default:
			k.figures = append(k.figures, figure{c, i, decimal.NewFromFloat(v.Float), v.Float, placesIn(cell, c.parser.DecimalMark)})
		}
	}
	return k
}

func placesIn(cell []byte, mark byte) int {
	_, fraction, _ := bytes.Cut(cell, []byte{mark})
	return len(fraction) - len(bytes.TrimLeft(fraction, "0123456789"))
}

// gaps tells whether the row lacks a value that every row above it has.
func (k *possibleTotal) gaps() bool {
	for i, filled := range k.filled {
		if !filled && k.before.rows > 0 && k.before.columns[i].gaps == 0 {
			return true
		}
	}
	return k.misplaced
}

// named tells whether the label names a value of the row above, as North Total does.
func (k *possibleTotal) named() bool {
	return k.of != "" && slices.ContainsFunc(k.before.last, func(cell string) bool { return foldLabel(cell) == k.of })
}

// comparison says how a row's figures stand to the sums of a run of rows.
type comparison struct {
	rows int64
	// equal counts the figures that are sums, and other those that may be something else, such as a mean or a last balance.
	equal, other int
	// differing is the first that can be neither, and sum what it should be.
	differing *figure
	sum       decimal.Decimal
}

// compare takes the rows between two summaries.
func (k *possibleTotal) compare(from, to summary) comparison {
	result := comparison{rows: to.rows - from.rows}
	for i, f := range k.figures {
		column := to.column(f.at)
		sum := column.sum.Sub(from.column(f.at).sum)
		switch {
		case f.value.IsZero() && sum.IsZero():
		case f.near(sum, result.rows):
			result.equal++
		case column.unreadable || f.counts(result.rows, column):
		case f.size >= column.least && f.size <= column.most || column.least > column.most && to.rows > 0:
			result.other++
		case result.differing == nil:
			result.differing, result.sum = &k.figures[i], sum
		}
	}
	return result
}

// matches tells whether the figures are the run's sums. In a run of one row, each must be.
func (c comparison) matches() bool {
	return c.differing == nil && c.equal > 0 && c.other <= c.equal && (c.rows > 1 || c.other == 0)
}

// counts tells whether a whole number may be the count of some rows, or the next of their serial numbers.
func (f figure) counts(rows int64, column columnSummary) bool {
	return !f.column.Type.Sized() && (f.size == float64(rows) || f.size == float64(rows+1) && f.size == column.most+1)
}

// near tolerates what rounding each row and the total can come to. Errors of rounding mostly cancel, so that grows as the root of the rows.
func (f figure) near(sum decimal.Decimal, rows int64) bool {
	difference := f.value.Sub(sum).Abs().InexactFloat64()
	units, unit := min(float64(rows)/2, 1.5*math.Sqrt(float64(rows))), math.Pow10(-f.places)
	// A figure with fewer places than the rows' may have lost only zeros.
	rowUnit := unit
	if fraction := sum.Sub(sum.Truncate(int32(f.places))); f.column.Scale > f.places && (f.places == 0 || !fraction.IsZero()) {
		rowUnit = math.Pow10(-f.column.Scale)
	}
	tolerance := units*rowUnit + unit/2
	// Whole numbers are mostly counts, which are not rounded.
	if f.places == 0 {
		tolerance = min(tolerance, sum.Abs().InexactFloat64()/50)
	}
	return difference <= tolerance*(1+1e-9)+math.Abs(sum.InexactFloat64())*1e-13
}
