package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Dates are the business dates that a run is asked for: one, a range, or neither.
type Dates struct {
	Date string
	days.Range
}

// ParseDates reads what a person has typed.
func ParseDates(date, from, to string) (d Dates, err error) {
	if (from == "") != (to == "") || date != "" && from != "" {
		return d, project.Usage("days.dates_unclear")
	} else if d.Date, err = days.ParseOptional("date", date); err != nil {
		return d, err
	}
	d.Range, err = days.ParseRange(from, to)
	return d, err
}

func (r *Runner) days() days.Reader {
	return days.Reader{Control: r.Stores.Control, Feeds: r.Loader.Feeds.Reader}
}

// FirstRun gives the run with which some dates begin, and does not record it. For a range that has stopped, it is the run at which it did.
func (r *Runner) FirstRun(ctx context.Context, job *project.Job, actor string, d Dates) (*control.JobRun, error) {
	if d.From == "" {
		return &control.JobRun{Job: job.Name, Actor: actor, Day: d.Date, FirstDay: d.Date, LastDay: d.Date}, nil
	} else if today := r.Clock.Now().In(r.Project.Zone).Format(time.DateOnly); d.To > today {
		return nil, project.InParameter("to", project.Usage("days.range_in_future", "to", d.To))
	}
	calendar, err := r.loadCalendar(ctx, job.Days, actor)
	if err != nil {
		return nil, err
	}
	last, err := r.Stores.Control.LastRunOfRange(ctx, job.Name, d.From, d.To)
	if err != nil || last != nil && last.Status != control.Succeeded {
		return last, err
	}
	run := &control.JobRun{Job: job.Name, Actor: actor, Day: firstDay(job, calendar, d.Range), FirstDay: d.From, LastDay: d.To}
	if run.Day == "" {
		return nil, project.Usage("days.range_has_no_day", "job", job.Name, "from", d.From, "to", d.To)
	}
	return run, nil
}

// RunDates runs a job now, outside its schedule: once, or for each day of a range until one does not succeed.
// The runs say how that went; an error means that they could not be recorded.
func (r *Runner) RunDates(ctx context.Context, job *project.Job, actor string, d Dates) ([]*control.JobRun, error) {
	first, err := r.FirstRun(ctx, job, actor, d)
	if err != nil {
		return nil, err
	}
	return r.runAllHere(ctx, job, first, nil)
}

// loadCalendar loads what is new for the calendar, since a job may be all that needs it. If that goes wrong, the entries that it has still count.
func (r *Runner) loadCalendar(ctx context.Context, set project.DaySet, actor string) (project.Calendar, error) {
	var trouble error
	if r.Project.Calendar != nil && set.FollowsCalendar() {
		_, trouble = r.Loader.As(actor, r.Loader.Feeds.Options.Notify).Run(ctx, r.Project.Calendar)
	}
	calendar, err := r.days().Calendar(ctx, set)
	if err != nil {
		return nil, errors.Join(err, trouble)
	}
	return calendar, nil
}

// firstDay is the first of a range for which the job runs, or empty.
func firstDay(job *project.Job, calendar project.Calendar, within days.Range) string {
	for day := within.From; day <= within.To; day = days.Add(day, 1) {
		if job.Days.Has(days.Parse(day), calendar) {
			return day
		}
	}
	return ""
}

// following gives the run for the next day of a range, or nil.
func (r *Runner) following(ctx context.Context, job *project.Job, run *control.JobRun) (*control.JobRun, error) {
	if run.Day >= run.LastDay {
		return nil, nil
	}
	calendar, err := r.days().Calendar(ctx, job.Days)
	day := firstDay(job, calendar, days.Range{From: days.Add(run.Day, 1), To: run.LastDay})
	if err != nil || day == "" {
		return nil, err
	}
	return &control.JobRun{Job: run.Job, Actor: run.Actor, Status: control.Queued, StartedAt: r.Clock.Now(), Day: day, FirstDay: run.FirstDay, LastDay: run.LastDay}, nil
}

// progress says how far a run is in its range.
func progress(run *control.JobRun) string {
	return message.Text("days.progress", "day", run.Day, "number", days.Range{From: run.FirstDay, To: run.Day}.Len(), "total", days.Range{From: run.FirstDay, To: run.LastDay}.Len())
}

// dayBefore is the job's day for a moment in the project's zone.
func dayBefore(t time.Time) string { return days.Add(t.Format(time.DateOnly), -1) }

// latestSlot is the last slot from due up to now whose day is one of the job's, or nil. So a holiday does not swallow a slot that was missed.
func latestSlot(job *project.Job, calendar project.Calendar, due, now time.Time) *time.Time {
	for end := now; !end.Before(due); {
		slot := job.Schedule.Latest(due, end).In(now.Location())
		if job.Days.Has(days.Parse(dayBefore(slot)), calendar) {
			return &slot
		}
		end = project.Midnight(slot).Add(-time.Nanosecond)
	}
	return nil
}
