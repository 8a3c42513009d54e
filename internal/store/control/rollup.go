package control

import "slices"

// Rollups has the rollups of a feed, by the digest of what each is computed from.
// It is part of a Snapshot, so it is replaced and never changed in place.
type Rollups map[string]Rollup

// Rollup says which rows of a rollup table are published. All others are garbage.
type Rollup struct {
	Table string `json:"table"`
	// Floor is that of the snapshot which the rollup follows.
	Floor uint32 `json:"floor,omitempty"`
	// Months has the layers of each month, such as 202403, oldest first.
	Months map[int][]Layer `json:"months"`
	// Lacks has the months that were in the archive when the rollup was built.
	Lacks []Month `json:"lacks,omitempty"`
}

// Lack tells whether any of them lacks a month.
func (r Rollups) Lack(month Month) bool {
	for _, rollup := range r {
		if slices.Contains(rollup.Lacks, month) {
			return true
		}
	}
	return false
}

// Layer is the cells that one attempt wrote for one month.
type Layer struct {
	Attempt uint32 `json:"attempt"`
	// Rows is how many rows of the feed went into it.
	Rows int64 `json:"rows"`
}
