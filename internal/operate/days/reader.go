package days

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Reader reads the ledger and the calendar. It takes no lock.
type Reader struct {
	Control *control.Store
	Feeds   feedtable.Reader
}

// CalendarFault says why the calendar cannot tell the working days.
type CalendarFault struct{ error }

func (e CalendarFault) Unwrap() error { return e.error }

// Calendar is the one that a set of days needs. A dictionary without entries is a CalendarFault, and never Monday to Friday.
func (r Reader) Calendar(ctx context.Context, set project.DaySet) (project.Calendar, error) {
	dictionary := r.Feeds.Project.Calendar
	if dictionary == nil || !set.FollowsCalendar() {
		return nil, nil
	}
	contents, err := r.Feeds.Published(ctx, dictionary)
	if err != nil {
		return nil, err
	}
	calendar, open := project.Calendar{}, ""
	query := fmt.Sprintf("SELECT ifNull(toString(%s), ''), ifNull(toInt8(%s != 0), toInt8(-1)) FROM %s",
		warehouse.Name(project.CalendarDay), warehouse.Name(project.CalendarWorking), contents.Rows())
	err = r.Feeds.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var day string
		var working int8
		err := row.Scan(&day, &working)
		if calendar[day] = working > 0; working < 0 {
			open = max(open, day)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case len(calendar) == 0:
		return nil, CalendarFault{message.Error("days.calendar_not_loaded", "dictionary", dictionary.Name)}
	case open != "":
		return nil, CalendarFault{message.Error("days.calendar_entry_empty", "dictionary", dictionary.Name, "day", open)}
	}
	return calendar, nil
}

// Record reads one feed's.
func (r Reader) Record(ctx context.Context, feed *project.Feed) (*Record, error) {
	calendar, err := r.Calendar(ctx, feed.DueDays())
	if err != nil {
		return nil, err
	}
	files, err := r.Control.DatedFiles(ctx, feed, 0)
	if err != nil {
		return nil, err
	}
	passed, err := r.Control.PassedOver(ctx, feed.Name)
	return NewRecord(feed, files, passed, calendar), err
}

// Records reads those of the feeds that have days. If the feeds were named, each must be able to have them.
func (r Reader) Records(ctx context.Context, feeds []*project.Feed, named bool) (records []*Record, err error) {
	for i, feed := range feeds {
		if named && !feed.HasDays() {
			return nil, project.InParameter("feed", project.Usage("days.feed_undated", "feed", feed.Name))
		} else if !feed.HasDays() || slices.Contains(feeds[:i], feed) {
			continue
		}
		record, err := r.Record(ctx, feed)
		if err != nil {
			return nil, err
		} else if named || feed.ByDate() || record.First != "" {
			records = append(records, record)
		}
	}
	return records, nil
}
