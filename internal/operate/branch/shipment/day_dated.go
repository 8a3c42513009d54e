package shipment

import (
	"cmp"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/days"
)

// byDeliveries takes a dated feed's completion as far as the request's day, but stops before a day that lacks a delivery.
func (p completion) byDeliveries(record *days.Record, request Request) completion {
	came := func(day string) bool {
		return record.Feed.Monthly() || slices.ContainsFunc(record.On(day, time.Time{}), func(d days.Day) bool { return d.Came })
	}
	if request.Through <= p.through {
		if p.empty != "" && came(p.empty) && len(record.Lacking(record.Owed(p.empty))) == 0 {
			p.empty = ""
		}
		return p
	}
	day := min(cmp.Or(record.Start(), p.empty, request.Through), request.Through)
	if p.through != "" {
		day = days.Add(p.through, 1)
	}
	for ; day <= request.Through; day = days.Add(day, 1) {
		owed := record.Owed(day)
		// A month is owed on one day only, so that --empty settles it.
		if lacking := record.Lacking(owed); len(lacking) > 0 && owed != record.Owed(days.Add(day, -1)) && !request.Empty && !beforeStart(record, owed) {
			p.empty, p.cause = day, message.Error("days.day_not_complete", "through", request.Through, "gap", days.GapOf(lacking), "day", day)
			break
		}
		if p.through, p.empty = day, ""; !came(day) {
			p.empty = day
		}
	}
	return p
}

// beforeStart tells a month that falls due within a feed's first one, and so is older than the feed.
func beforeStart(record *days.Record, date string) bool {
	return record.Feed.Monthly() && date < record.Feed.DateFor(record.Start())
}
