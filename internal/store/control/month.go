package control

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Month is a year and a month as one number, such as 202403.
type Month int

// MonthOf is the month of a time in its own zone.
func MonthOf(t time.Time) Month { return Month(t.Year()*100 + int(t.Month())) }

func (m Month) String() string { return fmt.Sprintf("%04d-%02d", int(m)/100, int(m)%100) }

// Archived is a month that has files in the archive.
type Archived struct {
	// Files have the keys of those that count. Each row is in one of them.
	Files []string `json:"files"`
	Rows  int64    `json:"rows"`
	// Through is the feed's mark when the last was written. Later attempts' rows are in DW.
	Through uint32 `json:"through"`
	// RestoredUntil is set while DW has the rows again.
	RestoredUntil time.Time `json:"restored_until,omitzero"`
}

// Away tells whether the rows are in the archive alone.
func (a Archived) Away() bool { return len(a.Files) > 0 && a.RestoredUntil.IsZero() }

// Adopted is the rows that a feed found in the archive after its stores were lost. The ledger has no batch of them.
type Adopted struct {
	Through uint32 `json:"through"`
	Rows    int64  `json:"rows"`
}

// Transit is the rows of a month, up to an attempt, while they leave DW or come back to it.
// Readers do not see them, and a recovery deletes them.
type Transit struct {
	Month   Month  `json:"month"`
	Through uint32 `json:"through"`
}

// Away lists, in order, the months that have rows in the archive alone.
func (s Snapshot) Away() []Month {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Archived)), func(m Month) bool { return !s.Archived[m].Away() })
}

// With is the snapshot with one month's entry replaced. One without files is left out.
func (s Snapshot) With(month Month, entry Archived) Snapshot {
	all := map[Month]Archived{}
	maps.Copy(all, s.Archived)
	all[month] = entry
	if len(entry.Files) == 0 {
		delete(all, month)
	}
	s.Archived = all
	return s
}
