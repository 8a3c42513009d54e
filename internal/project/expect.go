package project

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Expectation says when a feed's data is due.
type Expectation struct {
	// Every is the longest silence, and By the time of day at which a day's data is late. One of them is set.
	Every Span   `yaml:"every"`
	By    string `yaml:"by"`
	// Days are the weekdays on which data is due; none means all.
	Days    []string `yaml:"days"`
	MaxFall *Limit   `yaml:"max_fall"`
}

var weekdays = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// DueOn tells whether data is expected on that day.
func (e *Expectation) DueOn(day time.Time) bool {
	return len(e.Days) == 0 || slices.Contains(e.Days, weekdays[day.Weekday()])
}

// Deadline is By on that day.
func (e *Expectation) Deadline(day time.Time) time.Time {
	by, _ := time.Parse(timeOfDay, e.By) // check has read it
	return time.Date(day.Year(), day.Month(), day.Day(), by.Hour(), by.Minute(), 0, 0, day.Location())
}

func (e *Expectation) check(d *document) {
	if e == nil {
		return
	}
	if (e.Every == 0) == (e.By == "") {
		d.fail("expect", "feed.expect_unclear")
	} else if _, err := time.Parse(timeOfDay, e.By); e.By != "" && err != nil {
		d.fail("expect.by", "feed.expect_by_invalid")
	}
	for i := range e.Days {
		e.Days[i] = strings.ToLower(e.Days[i])
		oneOf(d, item("expect.days", i), "noun.weekday", &e.Days[i], weekdays...)
	}
	e.MaxFall = cmp.Or(e.MaxFall, percent(50))
}

// Midnight is the start of t's day.
func Midnight(t time.Time) time.Time {
	return FirstShowing(time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), t.Location())
}
