package project

import (
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// The columns of the dictionary that `calendar` names.
const (
	CalendarDay     = "day"
	CalendarWorking = "working"
)

// Calendar says of some days, spelled as 2024-03-05, whether they are working days. For the others, Monday to Friday are.
type Calendar map[string]bool

// Working tells whether a day is a working day.
func (c Calendar) Working(day time.Time) bool {
	if working, listed := c[day.Format(time.DateOnly)]; listed {
		return working
	}
	return day.Weekday() != time.Saturday && day.Weekday() != time.Sunday
}

// DaySet is a `days` key: weekdays, or `working`. An empty one has every day.
type DaySet []string

const workingDays = "working"

var weekdays = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// FollowsCalendar tells whether Has needs the project's calendar.
func (s DaySet) FollowsCalendar() bool { return slices.Contains(s, workingDays) }

// Has tells whether a day is among them.
func (s DaySet) Has(day time.Time, calendar Calendar) bool {
	return len(s) == 0 || slices.Contains(s, weekdays[day.Weekday()]) || s.FollowsCalendar() && calendar.Working(day)
}

func (s DaySet) check(d *document, path string) {
	for i := range s {
		s[i] = strings.ToLower(s[i])
		oneOf(d, item(path, i), "noun.weekday", &s[i], append(slices.Clone(weekdays), workingDays)...)
	}
}

// WithCalendar adds the calendar's dictionary to feeds that are to be loaded, if any of them is due by it.
func (p *Project) WithCalendar(feeds ...*Feed) []*Feed {
	if p.Calendar == nil || !slices.ContainsFunc(feeds, func(f *Feed) bool { return f.DueDays().FollowsCalendar() }) {
		return feeds
	}
	return append(slices.Clone(feeds), p.Calendar)
}

func (p *Project) linkCalendar(d *document) func() []*document {
	return func() []*document {
		if p.CalendarName == "" {
			return nil
		}
		dictionaries := slices.DeleteFunc(slices.Clone(p.Feeds), func(f *Feed) bool { return !f.Dictionary })
		calendar, err := find("noun.dictionary", p.CalendarName, dictionaries, func(f *Feed) string { return f.Name })
		if err != nil {
			d.add("calendar", err)
			return nil
		}
		has := func(name string, types ...coltype.Type) bool {
			field, err := calendar.Field(name)
			return err == nil && !field.Masked() && slices.Contains(types, field.Type)
		}
		if !has(CalendarDay, coltype.Date) || !has(CalendarWorking, coltype.Bool, coltype.Int) || !slices.Equal(calendar.Identity(), []string{CalendarDay}) {
			d.fail("calendar", "days.calendar_invalid", "dictionary", calendar.Name)
		}
		p.Calendar = calendar
		return nil
	}
}
