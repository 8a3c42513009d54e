package transform

import (
	"fmt"
	"math"
)

// KeyRange is a share of all keys, by the half of their hash that the key table is sorted by. Its zero value has them all.
type KeyRange struct{ index, count uint64 }

// KeyRanges divides all keys into so many equal shares, and into at least one.
func KeyRanges(count uint64) []KeyRange {
	ranges := make([]KeyRange, max(1, count))
	for i := range ranges {
		ranges[i] = KeyRange{uint64(i), count}
	}
	return ranges
}

// IsFirst tells whether no range comes before.
func (r KeyRange) IsFirst() bool { return r.index == 0 }

// Of narrows a table, or a parenthesised query, to the rows whose _key is in the range.
func (r KeyRange) Of(rows string) string { return r.narrow(rows, "toUInt64(_key)") }

// OfHalves is Of for rows that have only the _half.
func (r KeyRange) OfHalves(rows string) string { return r.narrow(rows, "_half") }

func (r KeyRange) narrow(rows, half string) string {
	if r.count <= 1 {
		return rows
	}
	width, last := math.MaxUint64/r.count, uint64(math.MaxUint64)
	if r.index < r.count-1 {
		last = (r.index+1)*width - 1
	}
	return fmt.Sprintf("(SELECT * FROM %s WHERE %s BETWEEN %d AND %d)", rows, half, r.index*width, last)
}
