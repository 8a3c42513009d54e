package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Expectation says when a feed's data is due.
type Expectation struct {
	// Every is the longest silence, and By the time of day at which a day's data is late. Only a dated feed may have neither.
	Every Span   `yaml:"every"`
	By    string `yaml:"by"`
	// Days are those on which data is due or, for a dated feed, the business dates that are.
	Days    DaySet `yaml:"days"`
	MaxFall *Limit `yaml:"max_fall"`

	// LagDays is how long after its date, or its month's last day, a delivery is due. Since is the first date that is.
	LagDays *uint8 `yaml:"lag_days"`
	Since   string `yaml:"since"`
	// Captures lists values by the captures' names. Each item stands for all its combinations, which Sets spells out.
	Captures []map[string][]string `yaml:"captures"`
	Sets     []Captures            `yaml:"-"`
}

const maxCaptureSets = 10_000

// DueDays are the days of the feed's `expect`.
func (f *Feed) DueDays() DaySet {
	if f.Expect == nil {
		return nil
	}
	return f.Expect.Days
}

// HasDays tells whether the feed's loads can have a business date. Those of an undated table have the day of their job.
func (f *Feed) HasDays() bool { return f.ByDate() || !f.Dictionary && f.Source.FromDatabase() }

// ReadsOnlyPresent tells a dated table whose query has no date, and so cannot give an earlier day's rows.
func (f *Feed) ReadsOnlyPresent() bool {
	return f.ByDate() && f.Source.FromDatabase() && len(f.Source.placeholders) == 0
}

// Deadline is By on that day.
func (e *Expectation) Deadline(day time.Time) time.Time {
	by, _ := time.Parse(timeOfDay, e.By) // check has read it
	return time.Date(day.Year(), day.Month(), day.Day(), by.Hour(), by.Minute(), 0, 0, day.Location())
}

func (e *Expectation) check(f *Feed) {
	if e == nil {
		return
	}
	d, timed := f.document, e.Every != 0 || e.By != ""
	if e.Every != 0 && e.By != "" || !timed && !f.ByDate() {
		d.fail("expect", "feed.expect_unclear")
	} else if _, err := time.Parse(timeOfDay, e.By); e.By != "" && err != nil {
		d.fail("expect.by", "feed.expect_by_invalid")
	}
	e.Days.check(d, "expect.days")
	if timed {
		e.MaxFall = cmp.Or(e.MaxFall, percent(50))
	}
	if !f.ByDate() && (e.LagDays != nil || e.Since != "" || e.Captures != nil) {
		d.fail("expect", "days.expect_needs_dates")
		return
	}
	if e.Since != "" {
		var err error
		if e.Since, err = ParseDate(e.Since); err != nil {
			d.add("expect.since", err)
		}
	}
	e.checkCaptures(f)
}

func (e *Expectation) checkCaptures(f *Feed) {
	d, names := f.document, slices.Sorted(slices.Values(f.CaptureNames()))
	if e.Captures != nil && (len(names) == 0 || len(e.Captures) == 0) {
		d.fail("expect.captures", "days.captures_unneeded")
		return
	}
	for i, listed := range e.Captures {
		unfit := !slices.Equal(slices.Sorted(maps.Keys(listed)), names)
		sets := []string{""}
		// A set spells its captures in the order of their placeholders.
		for _, name := range f.CaptureNames() {
			if len(e.Sets)+len(sets)*len(listed[name]) > maxCaptureSets {
				d.fail("expect.captures", "days.captures_too_many", "limit", maxCaptureSets)
				return
			}
			var longer []string
			for _, value := range listed[name] {
				unfit = unfit || value == "" || strings.Contains(value, "/")
				for _, set := range sets {
					longer = append(longer, set+"/"+name+"="+value)
				}
			}
			sets = longer
		}
		if unfit || sets == nil {
			d.fail(item("expect.captures", i), "days.captures_invalid", "names", strings.Join(names, " and "), "first", names[0])
			return
		}
		for _, set := range sets {
			e.Sets = append(e.Sets, Captures(set[1:]))
		}
	}
}

// Midnight is the start of t's day.
func Midnight(t time.Time) time.Time {
	return FirstShowing(time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), t.Location())
}
