package jobs

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/report"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

// Reports makes and sends the project's reports.
func (r *Runner) Reports() report.Reporter {
	return report.Reporter{Project: r.Project, Stores: r.Stores, Loader: r.Loader, KPIs: r.KPIs, Now: r.Clock.Now}
}

// report sends each of a step's reports as soon as it is ready, or at the deadline. Its rows are the copies that went out.
func (s *steps) report(ctx context.Context, loader *layers.Loader, task *project.Task, result *control.TaskResult) (string, error) {
	var details []string
	var failures error
	waiting, told := slices.Clone(task.Step.Reports), map[*project.Report]string{}
	load := s.follow(loader, task.Step.Feeds, result)
	for pause := firstDayPoll; ; pause = min(2*pause, longestDayPoll) {
		left := pause
		if task.Step.Until != "" {
			left = s.Clock.Until(s.nextTime(task.Step.Clock))
		}
		waiting = slices.DeleteFunc(waiting, func(r *project.Report) bool {
			lacks, err := s.lacksOf(ctx, r)
			if lacks != "" && err == nil { // what has come since the loads may be all that it lacks
				load(ctx)
				lacks, err = s.lacksOf(ctx, r)
			}
			if lacks != told[r] && lacks != "" {
				told[r] = lacks
				s.log(ctx, task.Name, r.Name+": "+lacks)
			}
			if err == nil && lacks != "" && left > 0 {
				return false
			} else if err == nil {
				var detail string
				detail, err = s.sendReport(ctx, task, r, result)
				details = append(details, detail)
			}
			failures = errors.Join(failures, err)
			return true
		})
		if len(waiting) == 0 {
			return strings.Join(details, "; "), failures
		} else if s.sleep(ctx, min(left, pause)) != nil {
			return "", errors.Join(failures, message.Error("report.not_sent", "report", waiting[0].Name, "cause", context.Cause(ctx), "lacks", told[waiting[0]]))
		}
	}
}

// follow gives a function that loads what is new. A feed whose batch has failed is left alone, or its tries would fill the ledger.
func (s *steps) follow(loader *layers.Loader, feeds []*project.Feed, result *control.TaskResult) func(context.Context) {
	loader = loader.As(s.run.Actor, func(string) {})
	loads := map[*project.Feed]func(context.Context) ([]*control.Batch, error){}
	for _, feed := range feeds {
		if !feed.ComesAlong() && !feed.Gathered() && !feed.Source.FromDatabase() {
			loads[feed] = loader.Follow(feed)
		}
	}
	return func(ctx context.Context) {
		for _, feed := range feeds {
			if loads[feed] == nil {
				continue
			}
			batches, _ := loads[feed](ctx) // the report names what is still lacking
			for _, b := range batches {
				if b.Status == control.Failed {
					delete(loads, feed)
				} else if b.Status == control.Published && b.Feed == feed.Name {
					result.Counts, result.Batches = result.Counts.Plus(b.Counts), append(result.Batches, b.ID)
				}
			}
		}
		if slices.ContainsFunc(feeds, (*project.Feed).Gathered) {
			_, _ = s.Office().Receive(ctx, "")
		}
		_, _ = loader.BuildStale(ctx)
	}
}

// lacksOf is empty for a report that is ready. It tests the KPIs that never were.
func (s *steps) lacksOf(ctx context.Context, r *project.Report) (string, error) {
	ready, err := s.Reports().Readiness(ctx, r, s.businessDay().Date)
	if err == nil && ready.Untested != nil {
		if _, err = s.KPIs.Test(ctx, ready.Untested...); err == nil {
			ready, err = s.Reports().Readiness(ctx, r, s.businessDay().Date)
		}
	}
	return ready.Lacks, err
}

func (s *steps) sendReport(ctx context.Context, task *project.Task, r *project.Report, result *control.TaskResult) (string, error) {
	made, err := s.Reports().Run(ctx, r, report.Options{Date: s.businessDay().Date, Send: true})
	var sent, incomplete int
	for _, m := range made {
		if m.Unaddressed != nil {
			s.log(ctx, task.Name, m.Unaddressed.Error())
		}
		if m.SentTo != nil {
			if sent++; m.Incomplete {
				incomplete++
			}
		}
	}
	var corrected []*report.Made
	if err == nil {
		corrected, err = s.Reports().Correct(ctx, r, false)
	}
	result.Rows += int64(sent + len(corrected))
	return message.Text("report.step_done", "report", r.Name, "copies", len(made), "sent", sent, "incomplete", incomplete, "corrected", len(corrected)), err
}
