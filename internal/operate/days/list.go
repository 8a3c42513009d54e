package days

import (
	"cmp"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

const (
	// defaultDays are listed unless a first one is asked for. They end today, or silentDays after the newest delivery.
	defaultDays = 31
	silentDays  = 7
	maxRows     = 1_000_000
)

// List has a Day for each feed, date and set of captures, in that order. Without a first day, no feed goes back beyond its start.
func List(records []*Record, asked Range, now time.Time) (all []Day, err error) {
	if len(records) == 0 {
		return nil, nil
	}
	r := complete(records, asked, records[0].today(now))
	if err := r.check(); err != nil {
		return nil, err
	}
	for _, record := range records {
		for _, date := range record.Dates(cmp.Or(asked.From, max(r.From, record.Start())), r.To) {
			if all = append(all, record.On(date, now)...); len(all) > maxRows {
				return nil, project.Usage("days.too_many_rows", "limit", maxRows)
			}
		}
	}
	return all, nil
}

func complete(records []*Record, asked Range, today string) Range {
	if asked.From != "" {
		return Range{asked.From, cmp.Or(asked.To, max(today, asked.From))}
	}
	var end string
	for _, record := range records {
		if record.Newest != "" {
			end = max(end, Add(record.lastDay(record.Newest), silentDays))
		}
	}
	end = cmp.Or(asked.To, min(cmp.Or(end, today), today))
	return Range{Add(end, 1-defaultDays), end}
}
