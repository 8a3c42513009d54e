package layers

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/transform"
)

// StaleRows are those of one feed, by day.
type StaleRows struct {
	feed *project.Feed
	control.Staleness
}

// StaleRemark tells people of some.
type StaleRemark struct {
	Detail, Advice string
	// Mendable is set if `reprocess --stale` can help.
	Mendable bool
}

// Remarks has one each for the stale rows, the doubtful ones and the archived months, as far as there are any.
func (s StaleRows) Remarks() (remarks []StaleRemark) {
	remark := StaleRemark{Advice: message.Text("stale.advice_mend", "feed", s.feed.Name), Mendable: true}
	switch column := transform.StepOnMasked(s.feed); {
	case column != "" && s.feed.Ranks():
		remark = StaleRemark{Advice: message.Text("stale.advice_load_again", "feed", s.feed.Name, "column", column)}
	case column != "" && s.feed.KeepInput:
		remark.Advice = message.Text("stale.advice_kept", "feed", s.feed.Name, "column", column)
	case column != "":
		remark = StaleRemark{Advice: message.Text("load.reprocess_masked", "feed", s.feed.Name, "column", column)}
	case s.feed.Load == project.SCD2:
		remark.Advice = message.Text("stale.advice_history", "feed", s.feed.Name)
	}
	if rows, days, names := s.sum(func(day control.StaleDay) int64 { return day.Rows }); days != "" {
		remark.Detail = message.Text("stale.rows", "rows", rows, "days", days, "dictionaries", names)
		remarks = append(remarks, remark)
	}
	if rows, days, names := s.sum(func(day control.StaleDay) int64 { return day.Doubtful }); days != "" {
		remark.Detail = message.Text("stale.doubtful", "rows", rows, "days", days, "dictionaries", names)
		remarks = append(remarks, remark)
	}
	if len(s.Unchecked) > 0 {
		var months []string
		for _, month := range s.Unchecked {
			months = append(months, month.String())
		}
		remarks = append(remarks, StaleRemark{
			Detail: message.Text("stale.archived", "months", ranges(months, "2006-01", 1, 0)),
			Advice: message.Text("stale.advice_restore", "feed", s.feed.Name, "from", months[0], "to", months[len(months)-1]),
		})
	}
	return remarks
}

// sum spells one of the counts over all days, with the days that have any and their dictionaries.
func (s StaleRows) sum(count func(control.StaleDay) int64) (rows, days, dictionaries string) {
	var total int64
	var listed, names []string
	for _, day := range slices.Sorted(maps.Keys(s.Days)) {
		if n := count(s.Days[day]); n > 0 {
			total, listed, names = total+n, append(listed, day), append(names, s.Days[day].Dictionaries...)
		}
	}
	slices.Sort(names)
	return humanize.Comma(total), ranges(listed, time.DateOnly, 0, 1), strings.Join(slices.Compact(names), " or ")
}

// mostRanges keeps a remark readable.
const mostRanges = 12

// ranges spells ordered dates of a layout. Those that follow one another by a step of months and days are joined.
func ranges(dates []string, layout string, months, days int) string {
	follows := func(i int) bool {
		before, _ := time.Parse(layout, dates[i-1]) // it was written in this layout
		return before.AddDate(0, months, days).Format(layout) == dates[i]
	}
	var parts []string
	for first, next := 0, 0; first < len(dates); first = next {
		for next = first + 1; next < len(dates) && follows(next); {
			next++
		}
		switch {
		case len(parts) == mostRanges && next < len(dates):
			return message.Text("stale.more", "listed", strings.Join(parts, ", "), "count", len(dates)-first, "last", dates[len(dates)-1])
		case next-first > 1:
			parts = append(parts, message.Text("stale.range", "from", dates[first], "to", dates[next-1]))
		default:
			parts = append(parts, dates[first])
		}
	}
	return strings.Join(parts, ", ")
}
