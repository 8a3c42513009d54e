package jobs

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/layers"
)

// began is the moment that the run is for: its slot, also when it is caught up or resumed later.
func (s *steps) began() time.Time { return cmp.Or(s.run.Slot, &s.run.StartedAt).In(s.Project.Zone) }

// businessDay is the job's day: the date that the run was given, or else the day before it began.
func (s *steps) businessDay() layers.Day {
	return layers.Day{Date: cmp.Or(s.run.Day, dayBefore(s.began())), Only: s.run.FirstDay != ""}
}

// today is the day after the job's, as midnight in UTC.
func (s *steps) today() time.Time { return days.Parse(s.businessDay().Date).AddDate(0, 0, 1) }

// dated fills the run's days into a file's name.
func (s *steps) dated(path string) string { return fillDays(s.today(), path) }

func fillDays(today time.Time, text string) string {
	before := today.AddDate(0, 0, -1)
	return strings.NewReplacer("{date}", today.Format(time.DateOnly), "{yesterday}", before.Format(time.DateOnly),
		"{yyyymmdd}", today.Format("20060102"), "{yesterday_yyyymmdd}", before.Format("20060102")).Replace(text)
}

// movedOn tells a table that has had a later day loaded. Its present rows would falsify the history of the job's day.
func (s *steps) movedOn(ctx context.Context, feed *project.Feed) (bool, error) {
	if !feed.ReadsOnlyPresent() {
		return false, nil
	}
	files, err := s.Stores.Control.DatedFiles(ctx, feed, 0)
	return days.NewRecord(feed, files, nil, nil).LoadedAfter(s.businessDay().Date), err
}

// datedSQL fills them into a query. In a run that was given its date, yesterday() is that date too.
func (s *steps) datedSQL(query string) string {
	if s.run.Day != "" {
		query = usersql.DayIn(s.today(), query)
	}
	return s.dated(query)
}
