package quality

import (
	"cmp"
	"time"

	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// delivered names the deliveries of one period and one set of captures.
type delivered struct {
	period   string
	captures project.Captures
}

// countDeliveries counts those that have come or whose deadline has passed. One is late if its first file was loaded after that.
func (s *sheet) countDeliveries(record *days.Record, files []*control.FileAccount, passed []control.PassedOver) {
	came := map[project.PathValues]time.Time{}
	for _, f := range files {
		if f.Kind == control.KindLoad && f.Status != control.Held && came[f.Delivery()].IsZero() {
			came[f.Delivery()] = f.StartedAt
		}
	}
	for _, p := range passed {
		if first := came[p.Delivery()]; first.IsZero() || p.SeenAt.Before(first) {
			came[p.Delivery()] = p.SeenAt
		}
	}
	s.deliveries = map[delivered]tally{}
	if record.Start() == "" && s.feed.Expect == nil {
		return
	}
	from := max(s.From, cmp.Or(record.Start(), days.Add(s.today, -days.MaxDays)))
	for _, date := range record.Dates(from, min(s.To, max(s.today, record.Newest))) {
		deadline := record.Deadline(date)
		for _, d := range record.On(date, s.Now) {
			t := tally{dueDeliveries: 1}
			switch {
			case !d.Due || !s.has(date) || !d.Came && d.State != days.Missing && s.Now.Before(deadline):
				continue
			case !d.Came:
				t[missingDeliveries] = 1
			case came[project.PathValues{Date: date, Captures: d.Captures}].After(deadline):
				t[lateDeliveries] = 1
			}
			key := delivered{s.periodOf(date), d.Captures}
			s.deliveries[key] = s.deliveries[key].plus(t)
		}
	}
}
