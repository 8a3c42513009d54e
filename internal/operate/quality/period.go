package quality

import (
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Grains are the lengths of period that a statement can have.
var Grains = project.Grains[1:]

func (q *Request) has(day string) bool { return q.From <= day && day <= q.To }

// periodOf is the first day of a day's period. It is empty without a grain.
func (q *Request) periodOf(day string) string {
	at := days.Parse(day)
	switch q.Grain {
	case "":
		return ""
	case "week":
		return days.Add(day, -(int(at.Weekday())+6)%7)
	case "month", "quarter", "year":
		months := map[string]time.Month{"month": 1, "quarter": 3, "year": 12}[q.Grain]
		return time.Date(at.Year(), at.Month()-(at.Month()-1)%months, 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	return day
}

func (q *Request) hasMonth(m control.Month) bool {
	return feedtable.Between(days.Parse(q.From), days.Parse(q.To))(m)
}
