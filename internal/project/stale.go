package project

import "slices"

// TrackedLookups lists those whose rows become stale when an entry changes: all but the lookups into a master without history.
// A dictionary has none, since it is read again, and head office's rows are mended at their branch.
func (f *Feed) TrackedLookups() []*Lookup {
	if f.Dictionary || f.Gathered() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.Lookups), func(l *Lookup) bool { return l.Master != "" && !l.Dictionary.HasSpans() })
}
