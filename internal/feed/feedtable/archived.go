package feedtable

import (
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// ArchivedError means that something needs rows which only the archive has.
type ArchivedError struct {
	Feed string
	// From and To are the first and the last such month.
	From, To control.Month
}

func (e *ArchivedError) Error() string {
	months := e.From.String()
	if e.To != e.From {
		months += " to " + e.To.String()
	}
	return fmt.Sprintf("the rows of %s in %s are archived; `decant archive restore %[1]s --from %[3]s --to %s` brings them back", e.Feed, months, e.From, e.To)
}

// Archived is an *ArchivedError for these months of a feed, or nil if there are none.
func Archived(feed *project.Feed, months []control.Month) error {
	if len(months) == 0 {
		return nil
	}
	return &ArchivedError{Feed: feed.Name, From: slices.Min(months), To: slices.Max(months)}
}

// RefuseArchived fails if one of the wanted months has rows in the archive alone.
func RefuseArchived(feed *project.Feed, s control.Snapshot, wanted func(control.Month) bool) error {
	return Archived(feed, slices.DeleteFunc(s.Away(), func(m control.Month) bool { return !wanted(m) }))
}

// AnyMonth wants them all.
func AnyMonth(control.Month) bool { return true }

// Between wants the months of some days.
func Between(from, to time.Time) func(control.Month) bool {
	return func(m control.Month) bool { return control.MonthOf(from) <= m && m <= control.MonthOf(to) }
}
