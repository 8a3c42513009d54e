package report

import (
	"cmp"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
)

const minute = "2006-01-02 15:04"

// period is the days that a section shows. Those of a running period end with the business date.
type period struct {
	days.Range
	// name and today are set for a period that has a name, by which a KPI compares it as a whole.
	name  string
	today time.Time
}

func (e *edition) midnight(date string) time.Time {
	return project.FirstShowing(days.Parse(date), e.Project.Zone)
}

// periodOf counts a named period from the morning after the business date. A month or a week that would then
// have no day yet is the one that has just ended.
func (e *edition) periodOf(q project.Question) (p period, err error) {
	request := kpi.Request{Period: q.Period, From: q.From, To: q.To, Today: e.midnight(days.Add(e.date, 1))}
	last := e.date
	if q.Period == "today" || q.Period == "this_day" {
		last = days.Add(e.date, 1)
	} else if strings.HasPrefix(q.Period, "this_") {
		request.Today = e.midnight(e.date)
	}
	if p.From, p.To, err = request.Days(e.now); err != nil {
		return p, err
	} else if p.From == "" {
		return p, project.Usage("report.from_missing")
	}
	if p.name, p.today = q.Period, request.Today; q.Period != "" {
		p.To = min(p.To, last)
	}
	if p.To = cmp.Or(p.To, last); p.From > p.To {
		return p, project.Usage("days.range_backwards", "from", p.From, "to", p.To)
	}
	return p, nil
}

// request puts a section's question for its days.
func (e *edition) request(s *project.Section) kpi.Request {
	request, p := kpi.RequestOf(s.Question), e.periods[s]
	request.Period, request.From, request.To = "", p.From, p.To
	if p.name != "" {
		request.Period, request.From, request.To, request.Today, request.Until = p.name, "", "", p.today, e.midnight(days.Add(p.To, 1))
	}
	return request
}

func (e *edition) spell(p period) string {
	if p.From == p.To {
		return p.From
	}
	return e.phrase("report.days", "from", p.From, "to", p.To)
}

// lastDay is the latest that any section reads.
func (e *edition) lastDay() (last string) {
	for _, p := range e.periods {
		last = max(last, p.To)
	}
	return last
}
