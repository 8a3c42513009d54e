package days

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Record is what has come for one feed, beside what is due.
type Record struct {
	Feed *project.Feed
	// First and Newest are the outermost dates of which a file has come. They are empty if none has.
	First, Newest string

	expect   project.Expectation
	calendar project.Calendar
	seen     map[string]map[project.Captures]Day
	// dueFrom has the sets of captures that are due, each with its first date, and loadedTo their newest that is loaded.
	dueFrom, loadedTo map[project.Captures]string
}

// NewRecord reads a feed's part of the ledger.
func NewRecord(feed *project.Feed, files []*control.DatedFile, passed []control.PassedOver, calendar project.Calendar) *Record {
	r := &Record{
		Feed: feed, expect: *cmp.Or(feed.Expect, &project.Expectation{}), calendar: calendar,
		seen: map[string]map[project.Captures]Day{}, dueFrom: map[project.Captures]string{}, loadedTo: map[project.Captures]string{},
	}
	deliveries, passedOver := map[project.PathValues][]*control.DatedFile{}, map[project.PathValues]bool{}
	for _, f := range files {
		if f.Date == "" {
			continue
		}
		deliveries[f.Delivery()] = append(deliveries[f.Delivery()], f)
		if f.Status == control.Published {
			r.loadedTo[f.Captures] = max(r.loadedTo[f.Captures], f.Date)
		}
	}
	for _, p := range passed {
		// It counts only while the later snapshot, for whose sake it was passed over, has not been undone.
		if delivery := p.Delivery(); !feed.ByDate() || feed.Load.Whole() && p.Date < r.loadedTo[p.Captures] {
			passedOver[delivery], deliveries[delivery] = true, slices.Clip(deliveries[delivery])
		}
	}
	firstSeen := map[project.Captures]string{}
	for delivery, files := range deliveries {
		date, set, day := delivery.Date, delivery.Captures, judge(files, passedOver[delivery])
		if !feed.ByDate() && len(files) == 0 {
			day.Note = message.Text("days.note_nothing_new")
		}
		if r.seen[date] == nil {
			r.seen[date] = map[project.Captures]Day{}
		}
		r.seen[date][set], firstSeen[set] = day, min(cmp.Or(firstSeen[set], date), date)
		r.First, r.Newest = min(cmp.Or(r.First, date), date), max(r.Newest, date)
	}
	r.chooseSets(firstSeen)
	return r
}

// chooseSets takes the listed sets, or else those that have had a file loaded. So a stray file that was undone is not missed each day.
func (r *Record) chooseSets(firstSeen map[project.Captures]string) {
	for _, set := range r.expect.Sets {
		r.dueFrom[set] = ""
	}
	if r.expect.Sets != nil {
		return
	}
	earliest := r.Newest
	for set := range r.loadedTo {
		earliest = min(earliest, firstSeen[set])
	}
	for set := range r.loadedTo {
		if !r.Feed.HasCaptures(set) { // it is from before the patterns changed
			continue
		}
		// The sets with which the feed began are due before that too, or a day of which nothing has come would be complete.
		if r.dueFrom[set] = firstSeen[set]; firstSeen[set] == earliest {
			r.dueFrom[set] = ""
		}
	}
}

// On has a Day for each set of captures, for the delivery that covers a day.
func (r *Record) On(day string, now time.Time) []Day {
	date := r.Feed.DateFor(day)
	sets := slices.AppendSeq(slices.Collect(maps.Keys(r.dueFrom)), maps.Keys(r.seen[date]))
	if sets == nil {
		sets = []project.Captures{""}
	}
	slices.Sort(sets)
	dueDate := date >= r.Feed.DateFor(r.expect.Since) && (r.Feed.Monthly() || r.expect.Days.Has(Parse(date), r.calendar))
	overdue := !now.Before(r.Deadline(date))
	var all []Day
	for _, set := range slices.Compact(sets) {
		d := r.seen[date][set]
		from, known := r.dueFrom[set]
		d.Feed, d.Date, d.Captures = r.Feed, date, set
		d.Due = dueDate && date >= from && (known || r.expect.Sets == nil)
		if d.State == "" {
			d.State = NotDue
			if d.Due && (overdue || date < r.loadedTo[set] && r.loadedTo[set] <= r.today(now) || d.Batches != nil) {
				d.State = Missing
			}
		}
		all = append(all, d)
	}
	return all
}

// Lacking lists the deliveries of a day that are due and have not come, whether or not their deadline has.
func (r *Record) Lacking(day string) []Day {
	return slices.DeleteFunc(r.On(day, time.Time{}), func(d Day) bool { return !d.Due || d.Came })
}

// LoadedAfter tells whether a later date than a day's is loaded.
func (r *Record) LoadedAfter(day string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.loadedTo)), func(date string) bool { return date > day })
}

// Owed is the date that the feed must have for a day to be complete. Of a monthly feed it is the last month that is due by the next day.
func (r *Record) Owed(day string) string {
	if !r.Feed.Monthly() {
		return day
	}
	return r.Feed.DateFor(Add(r.Feed.DateFor(Add(day, 2-r.lag())), -1))
}

// Dates lists those of the deliveries that cover the days from one to another.
func (r *Record) Dates(from, to string) (dates []string) {
	for date := r.Feed.DateFor(from); date <= to; date = Add(r.lastDay(date), 1) {
		dates = append(dates, date)
	}
	return dates
}

func (r *Record) lastDay(date string) string {
	if r.Feed.Monthly() {
		return Parse(date).AddDate(0, 1, -1).Format(time.DateOnly)
	}
	return date
}

func (r *Record) lag() int { return int(*cmp.Or(r.expect.LagDays, new(uint8(1)))) }

// Deadline is `by` on the day on which a delivery is due, or else that day's end.
func (r *Record) Deadline(date string) time.Time {
	due := Parse(r.lastDay(date)).AddDate(0, 0, r.lag())
	if r.expect.By == "" {
		return project.FirstShowing(due.AddDate(0, 0, 1), r.Feed.Zone)
	}
	return project.FirstShowing(r.expect.Deadline(due), r.Feed.Zone)
}

func (r *Record) today(now time.Time) string { return now.In(r.Feed.Zone).Format(time.DateOnly) }
