package days

import (
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// MaxDays is the longest range that is listed or run: ten years.
const MaxDays = 3660

// Parse reads a date that Decant has written, as midnight in UTC.
func Parse(date string) time.Time {
	day, _ := time.Parse(time.DateOnly, date)
	return day
}

// Add gives the date so many days later.
func Add(date string, days int) string { return Parse(date).AddDate(0, 0, days).Format(time.DateOnly) }

// Range is the days from one to another, both included. An end may be open.
type Range struct{ From, To string }

// ParseRange reads two dates that a person has typed, either of which may be empty.
func ParseRange(from, to string) (r Range, err error) {
	if r.From, err = ParseOptional("from", from); err != nil {
		return r, err
	} else if r.To, err = ParseOptional("to", to); err != nil || from == "" || to == "" {
		return r, err
	}
	return r, r.check()
}

// ParseOptional reads a typed date that may be left out. Its error names the parameter.
func ParseOptional(parameter, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	date, err := project.ParseDate(text)
	return date, project.InParameter(parameter, err)
}

// Len counts the days.
func (r Range) Len() int { return int((Parse(r.To).Unix()-Parse(r.From).Unix())/(24*60*60)) + 1 }

func (r Range) check() error {
	if r.From > r.To {
		return project.InParameter("to", project.Usage("days.range_backwards", "from", r.From, "to", r.To))
	} else if r.Len() > MaxDays {
		return project.InParameter("from", project.Usage("days.range_too_long", "from", r.From, "to", r.To, "limit", MaxDays))
	}
	return nil
}
