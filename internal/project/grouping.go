package project

import (
	"slices"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// CheckGrouping refuses a column by which rejects cannot be told apart: one that they lack, or whose values have several spellings in DW.
func (f *Feed) CheckGrouping(name string) error {
	field, err := f.Field(name)
	if err != nil {
		return AsUsage(err)
	}
	lookedUp := slices.ContainsFunc(f.Lookups, func(l *Lookup) bool { return slices.Contains(l.Take.Ours(), name) })
	if lookedUp || f.Gathered() && name == BranchColumn || f.Declares(name) && !field.Type.HasClock() && field.Type != coltype.Float {
		return nil
	}
	return Usage("reject.cannot_group", "column", name, "feed", f.Name)
}
