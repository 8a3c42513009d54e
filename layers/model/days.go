package model

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
)

// days is a set of them: ranges in order that do not touch, with each day as its number from 1970.
type days []control.DayRange

// The first and the last day that DW can store.
var firstDay, lastDay = numberOf(time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)), numberOf(time.Date(2299, 12, 31, 0, 0, 0, 0, time.UTC))

var allDays = days{{First: firstDay, Last: lastDay}}

func numberOf(midnightUTC time.Time) int { return int(midnightUTC.Unix() / (24 * 60 * 60)) }

func midnightOf(day int) time.Time { return time.Date(1970, 1, 1+day, 0, 0, 0, 0, time.UTC) }

func dateOf(day int) string { return midnightOf(day).Format(time.DateOnly) }

func daysOf(numbers ...int) (d days) {
	for _, day := range numbers {
		d = append(d, control.DayRange{First: day, Last: day})
	}
	return d.with(nil)
}

func daysIn(months []control.Month) (d days) {
	for _, m := range months {
		first := time.Date(int(m)/100, time.Month(m%100), 1, 0, 0, 0, 0, time.UTC)
		d = append(d, control.DayRange{First: numberOf(first), Last: numberOf(first.AddDate(0, 1, -1))})
	}
	return d.with(nil)
}

func (d days) all() bool { return slices.Equal(d, allDays) }

// list gives each day as its midnight in UTC.
func (d days) list() (all []time.Time) {
	for _, r := range d {
		for day := r.First; day <= r.Last; day++ {
			all = append(all, midnightOf(day))
		}
	}
	return all
}

func (d days) with(other days) (union days) {
	for _, r := range slices.SortedFunc(slices.Values(slices.Concat(d, other)), func(a, b control.DayRange) int { return cmp.Compare(a.First, b.First) }) {
		if last := len(union) - 1; last >= 0 && r.First <= union[last].Last+1 {
			union[last].Last = max(union[last].Last, r.Last)
		} else {
			union = append(union, r)
		}
	}
	return union
}

func (d days) complement() (rest days) {
	next := firstDay
	for _, r := range append(slices.Clip(d), control.DayRange{First: lastDay + 1}) {
		if r.First > next {
			rest = append(rest, control.DayRange{First: next, Last: r.First - 1})
		}
		next = r.Last + 1
	}
	return rest
}

func (d days) without(other days) days { return d.complement().with(other).complement() }

func (d days) within(other days) days { return d.without(other.complement()) }

// widened adds so many days before and after each.
func (d days) widened(before, after int) (wider days) {
	for _, r := range d {
		wider = append(wider, control.DayRange{First: max(firstDay, r.First-before), Last: min(lastDay, r.Last+after)})
	}
	return wider.with(nil)
}

// hold is SQL that tells whether a time is on one of them.
func (d days) hold(value string) string {
	if d.all() {
		return "true"
	}
	conditions := []string{"false"}
	for _, r := range d {
		conditions = append(conditions, feedtable.WithinDays(value, midnightOf(r.First), midnightOf(r.Last)))
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}

// mostRanges is how many are spelt out for people.
const mostRanges = 4

func (d days) String() string {
	if d.all() {
		return message.Text("model.all_days")
	}
	var texts []string
	for _, r := range d[:min(len(d), mostRanges)] {
		switch first, last := dateOf(r.First), dateOf(r.Last); {
		case r.First == r.Last:
			texts = append(texts, first)
		case r.First == firstDay:
			texts = append(texts, message.Text("model.days_until", "last", last))
		case r.Last == lastDay:
			texts = append(texts, message.Text("model.days_from", "first", first))
		default:
			texts = append(texts, message.Text("model.day_range", "first", first, "last", last))
		}
	}
	if len(d) > mostRanges {
		return message.Text("model.more_days", "listed", strings.Join(texts, ", "), "count", len(d)-mostRanges)
	}
	return strings.Join(texts, ", ")
}
