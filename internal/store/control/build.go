package control

import (
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// Build says what a model's published rows were computed from. It is replaced, and never changed in place.
type Build struct {
	// Definition identifies the model's files, and the columns of its inputs that they read.
	Definition string               `json:"definition"`
	Inputs     map[string]InputMark `json:"inputs"`
	// Query and Columns identify the query, and the query over its inputs' columns. While they are the
	// same, Inputs and Fields are what ClickHouse would say of it again.
	Query   string          `json:"query"`
	Columns string          `json:"columns"`
	Fields  []project.Field `json:"fields"`
	// Sources has, by the model's columns, the unmasked texts of its inputs that they are made of. Clear follows those back to feeds and dictionaries.
	Sources map[string][]Column `json:"sources,omitempty"`
	Clear   map[string][]Column `json:"clear,omitempty"`
	// Partial is set if the last build was of some days only.
	Partial bool `json:"partial,omitempty"`
	// Filled are the days that have rows, in DW or in the archive.
	Filled []DayRange `json:"filled,omitempty"`
	// Owed are the days that a release has left as they were, or built without archived rows.
	Owed []DayRange `json:"owed,omitempty"`
}

// Column is one of a feed's.
type Column struct {
	Feed string `json:"feed"`
	Name string `json:"name"`
}

// HasInClear tells whether a column of the model or, without a name, any has the values of a wanted one. A nil Build has none.
func (b *Build) HasInClear(column string, wanted func(Column) bool) bool {
	if b == nil {
		return false
	}
	for name, sources := range b.Clear {
		if (column == "" || name == column) && slices.ContainsFunc(sources, wanted) {
			return true
		}
	}
	return false
}

// DayRange has both its ends, each as the number of days from 1970.
type DayRange struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// ReplacedDays are days on which an attempt's rows have taken the place of all earlier ones.
type ReplacedDays struct {
	DayRange
	By uint32 `json:"by"`
}

// ReplacedBy lists the days that the wanted attempts have replaced, less those that a later one of them covers.
func (s Snapshot) ReplacedBy(wanted func(attempt uint32) bool) (replaced []ReplacedDays) {
	for _, r := range slices.Backward(s.Replaced) {
		if wanted(r.By) && !slices.ContainsFunc(replaced, func(later ReplacedDays) bool { return later.First <= r.First && r.Last <= later.Last }) {
			replaced = append(replaced, r)
		}
	}
	return replaced
}

// InputMark is where a model's input stood.
type InputMark struct {
	Mark uint32 `json:"mark"`
	// Since is the last attempt at which its rows changed in a way that the changed days do not tell.
	Since uint32 `json:"since,omitempty"`
}

// InputMark is where the feed stands.
func (s FeedState) InputMark() InputMark {
	at := InputMark{Mark: s.Snapshot.Mark, Since: s.Snapshot.Adopted.Through}
	if s.Schema != nil {
		at.Since = max(at.Since, s.Schema.Since, s.Schema.Rebuild.Attempt)
	}
	return at
}
