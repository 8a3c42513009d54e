package jobs

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// The pause between two looks at the sources doubles from the first to the longest.
const (
	firstDayPoll   = time.Second
	longestDayPoll = 30 * time.Second
)

// awaited is a feed that a step waits for.
type awaited struct {
	feed *project.Feed
	load func(context.Context) ([]*control.Batch, error)
	// lacking are the deliveries that keep the step waiting, and trouble is why the last look has left them so.
	lacking []days.Day
	trouble error
}

// awaitDays loads what comes until the feeds have the job's day. Its rows are the deliveries that they lack.
func (s *steps) awaitDays(ctx context.Context, task *project.Task, result *control.TaskResult) (string, error) {
	var said sync.Map
	loader := s.Loader.As(s.run.Actor, func(remark string) {
		if _, repeated := said.LoadOrStore(remark, true); !repeated {
			s.log(ctx, task.Name, remark)
		}
	}).On(s.businessDay())
	var waiting []*awaited
	var dueDays project.DaySet
	for _, feed := range task.Step.Feeds {
		if late, err := s.movedOn(ctx, feed); err != nil {
			return "", err
		} else if late {
			s.log(ctx, task.Name, message.Text("days.table_moved_on", "feed", feed.Name, "day", s.businessDay().Date))
			continue
		}
		waiting, dueDays = append(waiting, &awaited{feed: feed, load: loader.Follow(feed)}), append(dueDays, feed.DueDays()...)
	}
	if _, err := s.loadCalendar(ctx, dueDays, s.run.Actor); err != nil {
		return "", err
	}
	var lacks, told string
	for pause := firstDayPoll; ; pause = min(2*pause, longestDayPoll) {
		left := pause
		if task.Step.Until != "" {
			left = s.Clock.Until(s.nextTime(task.Step.Clock))
		}
		var failure error
		for _, a := range waiting {
			failure = errors.Join(failure, s.look(ctx, a, result))
		}
		if ctx.Err() != nil {
			break
		} else if failure != nil {
			return "", failure
		}
		if waiting = slices.DeleteFunc(waiting, func(a *awaited) bool { return len(a.lacking) == 0 }); len(waiting) == 0 {
			result.Rows = 0
			return message.Text("days.day_complete", "day", s.businessDay().Date), nil
		}
		if lacks, result.Rows = describe(waiting); left <= 0 {
			return "", message.Error("days.wait_ended", "time", task.Step.Until, "lacks", lacks)
		} else if lacks != told {
			told = lacks
			s.log(ctx, task.Name, message.Text("days.waiting", "lacks", lacks))
		}
		if s.sleep(ctx, min(left, pause)) != nil {
			break
		}
	}
	if lacks == "" {
		return "", ctx.Err()
	}
	return "", message.Error("days.wait_cut_short", "cause", context.Cause(ctx), "lacks", lacks)
}

// look loads what is new for a feed. A source that does not answer, and a held batch, are waited for.
// A batch that fails ends the wait, which would otherwise fill the ledger with its tries.
func (s *steps) look(ctx context.Context, a *awaited, result *control.TaskResult) error {
	batches, trouble := a.load(ctx)
	var failure error
	for _, b := range batches {
		if b.Status == control.Failed {
			failure = errors.Join(failure, notPublished(b))
		} else if b.Status == control.Published && b.Feed == a.feed.Name {
			result.Counts, result.Batches = result.Counts.Plus(b.Counts), append(result.Batches, b.ID)
		}
	}
	record, err := s.days().Record(ctx, a.feed)
	if err != nil {
		return err
	}
	day := s.businessDay()
	if !day.Only {
		day.Date = record.Owed(day.Date)
	}
	a.trouble, a.lacking = trouble, slices.DeleteFunc(record.On(day.Date, s.Clock.Now()), func(d days.Day) bool {
		return (d.Came || !d.Due) && d.State != days.Held && (d.State != days.Failed || failure == nil)
	})
	// A feed that cannot load may have a correction waiting, although the day has come.
	if _, inFiles := errors.AsType[*project.Error](trouble); len(a.lacking) == 0 || inFiles {
		return trouble
	}
	return failure
}

func describe(waiting []*awaited) (text string, deliveries int64) {
	var parts []string
	for _, a := range waiting {
		part := message.Text("days.lacks", "feed", a.feed.Name, "gaps", days.GapOf(a.lacking))
		if at := slices.IndexFunc(a.lacking, func(d days.Day) bool { return d.State == days.Held }); at >= 0 {
			part = message.Text("days.lacks_held", "lacks", part, "batch", slices.Max(a.lacking[at].Batches))
		} else if a.trouble != nil {
			part += ": " + a.trouble.Error()
		}
		parts, deliveries = append(parts, part), deliveries+int64(len(a.lacking))
	}
	return strings.Join(parts, "; "), deliveries
}
