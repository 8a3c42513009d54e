package service

import (
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// days turns two days, both included, into a start and an end. One that is left out is zero.
func (r *Request) days(prefix, first, last string) (from, to time.Time, err error) {
	bounds := [2]time.Time{}
	for i, text := range []string{first, last} {
		day, err := time.Parse("2006-1-2", strings.ReplaceAll(strings.TrimSpace(text), "/", "-"))
		if text == "" {
			continue
		} else if err != nil || day.Year() < 1900 || day.Year() > 2261 {
			return from, to, invalid(prefix+[]string{"from", "to"}[i], "request.day_invalid", "text", text)
		}
		bounds[i] = project.FirstShowing(day.AddDate(0, 0, i), r.Project.Zone)
	}
	if first != "" && last != "" && !bounds[0].Before(bounds[1]) {
		return from, to, invalid(prefix+"to", "request.range_invalid")
	}
	return bounds[0], bounds[1], nil
}

// conditions reads the parameter `where`. Values of one column are alternatives.
func conditions(where []string) (map[string][]string, error) {
	values, err := project.Conditions(where)
	return values, project.InParameter("where", err)
}
