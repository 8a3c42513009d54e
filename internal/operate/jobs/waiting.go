package jobs

import (
	"context"
	"os"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// filePoll is how often a step looks for the file that it waits for.
const filePoll = time.Second

func (s *steps) awaitFile(ctx context.Context, task *project.Task) (string, error) {
	pattern := s.dated(task.Step.WaitFile)
	s.log(ctx, task.Name, message.Text("job.waiting_for_branches", "branches", pattern))
	folder, rest := doublestar.SplitPattern(pattern)
	for {
		if found, err := doublestar.Glob(os.DirFS(s.Project.Path(folder)), rest); err != nil {
			return "", err
		} else if len(found) > 0 {
			return message.Text("job.file_arrived", "file", found[0]), nil
		}
		if err := s.sleep(ctx, filePoll); err != nil {
			return "", err
		}
	}
}

// nextTime is the first such time of day after the slot. For a run without a slot it is today's, or that of the day after the date asked for.
func (s *steps) nextTime(clock time.Time) time.Time {
	began := s.began()
	if s.businessDay().Only {
		began = s.today()
	}
	face := time.Date(began.Year(), began.Month(), began.Day(), clock.Hour(), clock.Minute(), 0, 0, time.UTC)
	until := project.FirstShowing(face, s.Project.Zone)
	if s.run.Slot != nil && until.Before(began) {
		until = project.FirstShowing(face.AddDate(0, 0, 1), s.Project.Zone)
	}
	return until
}

func (s *steps) awaitTime(ctx context.Context, clock time.Time) (string, error) {
	until := s.nextTime(clock)
	return message.Text("job.time_reached", "time", until.Format("2006-01-02 15:04")), s.sleep(ctx, s.Clock.Until(until))
}

func (s *steps) sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-s.Clock.After(length):
		return nil
	}
}
