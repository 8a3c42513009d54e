package feedtable

import (
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// ArchivedError means that something needs rows which only the archive has.
type ArchivedError struct {
	Feed string
	// From and To are the first and the last such month.
	From, To control.Month
}

func (e *ArchivedError) Error() string { return e.Unwrap().Error() }

func (e *ArchivedError) Unwrap() error {
	months := e.From.String()
	if e.To != e.From {
		months = message.Text("archive.month_range", "from", e.From, "to", e.To)
	}
	return message.Error("archive.months_archived", "feed", e.Feed, "months", months, "from", e.From, "to", e.To)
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

// Between wants the months of some days.
func Between(from, to time.Time) func(control.Month) bool {
	return func(m control.Month) bool { return control.MonthOf(from) <= m && m <= control.MonthOf(to) }
}
