package sheet

import (
	"cmp"
	"math"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

const maxMerges = 2_000_000

var errMerges = message.Error("sheet.too_many_merges", "limit", maxMerges)

// Merge is a range of cells that shows the value of its first. Rows count from 1, and columns are
// indexes of Row.Cells. Both ends are part of it.
type Merge struct{ Top, Bottom, Left, Right int }

// Merges gathers a sheet's ranges. It keeps them small, since a list that grows takes several times its size.
type Merges []struct {
	top, bottom int32
	left, right uint16
}

// Add passes over a range that does not lie within a sheet.
func (all *Merges) Add(m Merge) error {
	if m.Left < 0 || m.Left > m.Right || m.Right >= MaxColumns || m.Top < 1 || m.Top > m.Bottom || m.Top > math.MaxInt32 {
		return nil
	}
	if len(*all) == maxMerges {
		return errMerges
	}
	*all = append(*all, Merges{{int32(m.Top), int32(min(m.Bottom, math.MaxInt32)), uint16(m.Left), uint16(m.Right)}}...)
	return nil
}

// FromTheTop lists the ranges in the order of their first rows.
func (all *Merges) FromTheTop() []Merge {
	list := make([]Merge, len(*all))
	for i, m := range *all {
		list[i] = Merge{int(m.top), int(m.bottom), int(m.left), int(m.right)}
	}
	slices.SortFunc(list, func(a, b Merge) int { return cmp.Compare(a.Top, b.Top) })
	return list
}
