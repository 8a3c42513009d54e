// Package shipment computes what a branch's feed has published since its last bundle, and applies that at head office.
package shipment

import (
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Shipment describes the difference between two of a feed's snapshots at a branch.
// Rows are known by their attempt and number, so no key is needed, and masked ones may look alike.
type Shipment struct {
	Branch string `json:"branch"`
	Feed   string `json:"feed"`
	control.Link
	// Previous is Packed of the shipment before it in its series.
	Previous int64 `json:"previous,omitempty"`
	// Anew lets the first of a series take the place of what head office has from the branch,
	// but for the months that are Away in the branch's archive.
	Anew     bool            `json:"anew,omitempty"`
	Away     []control.Month `json:"away,omitempty"`
	Timezone string          `json:"timezone"`
	Time     string          `json:"time"`
	Fields   []project.Field `json:"fields"`
	// Messages says that its rejects have the codes and arguments of their problems, as they do from format 2 on.
	Messages bool `json:"messages,omitempty"`
	// Parts counts the rows of each part.
	Parts map[string]int64 `json:"parts"`
}

// The parts of a shipment: the rows and the open rejects that have come, and those that have gone.
const (
	shippedRows    = "rows"
	shippedRemoved = "removed"
	shippedRejects = "rejects"
	shippedClosed  = "closed"
)

// shippedColumn is a column of a part, with its type.
type shippedColumn struct{ name, definition string }

// columns are those of a part, in the order of its RowBinary. A change here is a new format of bundle.
func (s *Shipment) columns(part string, zone *time.Location) (names, definitions []string) {
	all := []shippedColumn{{"_attempt", "UInt32"}, {"_row", "UInt64"}}
	switch part {
	case shippedRows:
		all = append(all, shippedColumn{"_number", "UInt64"})
		for _, field := range s.Fields {
			names, definitions = append(names, field.Name), append(definitions, feedtable.ColumnDefinition(&field, zone))
		}
	case shippedRejects:
		const texts = "Map(String, String)"
		all = append(all, []shippedColumn{{"_number", "UInt64"}, {"source", "String"}, {"line", "UInt64"}, {"class", "String"},
			{"problems", "Array(Tuple(String, String, String))"}, {"shown", texts}, {"found", texts}, {"masks", texts},
			{"row_time", "Nullable(DateTime64(6, 'UTC'))"}, {"loaded_at", "DateTime('UTC')"}}...)
		if s.Messages {
			all = append(all, shippedColumn{"messages", "Array(String)"})
		}
	}
	for _, column := range all {
		names, definitions = append(names, column.name), append(definitions, column.name+" "+column.definition)
	}
	return names, definitions
}

// follows fails unless the shipment comes next after the last one applied, or is one that head office has had or outgrown.
func (s *Shipment) follows(last control.Link) (repeated bool, err error) {
	same, newer := s.Series == last.Series, s.Series > last.Series
	switch {
	case s.Packed < last.Series, same && s.Packed == last.Packed, same && s.Packed < last.Packed && s.Sequence < last.Sequence:
		return true, nil
	case newer && s.Sequence > 1:
		return false, message.Error("bundle.waits", "bundle", 1)
	case same && s.Sequence > last.Sequence+1:
		return false, message.Error("bundle.waits", "bundle", last.Sequence+1)
	case newer && (s.Anew || last.Sequence == 0), same && s.Previous == last.Packed:
		return false, nil
	}
	return false, message.Error("bundle.does_not_continue", "bundle", last.Sequence)
}
