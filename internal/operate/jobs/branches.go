package jobs

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/branch"
	"github.com/decant-etl/decant/internal/operate/branch/shipment"
	"github.com/decant-etl/decant/internal/operate/standard"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// branchPoll is how often a step that waits for the branches takes in what they have sent.
const branchPoll = 10 * time.Second

// Office is the project as a branch or a head office.
func (r *Runner) Office() branch.Office {
	return branch.Office{Project: r.Project, Control: r.Stores.Control, Loader: r.Loader, Drafts: drafts{r}}
}

// day gives the date of the slot's today or yesterday.
func (s *steps) day(name string) string {
	if name == project.Today {
		return s.dated("{date}")
	}
	return s.dated("{yesterday}")
}

func (s *steps) ship(ctx context.Context, step *project.JobStep) (string, error) {
	day := s.day(step.Ship)
	parcels, err := s.Office().Ship(ctx, branch.Order{Request: shipment.Request{Through: day, Now: s.Clock.Now()}})
	if err != nil {
		return "", err
	} else if s.Project.HeadOffice.Connection == "" {
		return message.Text("job.bundles_wait", "day", day, "count", len(parcels)), nil
	}
	return message.Text("job.bundles_sent", "day", day, "count", len(parcels)), nil
}

func (s *steps) pull(ctx context.Context) (string, error) {
	pulled, err := s.Office().Pull(ctx, branch.Pulling{})
	if _, refused := errors.AsType[*standard.Refusal](err); refused {
		err = final{err}
	}
	var notes []string
	counts := map[string]int{}
	for _, one := range pulled {
		switch counts[one.Kind]++; one.Kind {
		case branch.KindStandard:
			notes = append(notes, message.Text("job.standard_pulled", "version", one.Name))
		case branch.KindReplaced:
			notes = append(notes, message.Text("standard.copy_kept", "copy", one.Name))
		}
	}
	return strings.Join(append([]string{message.Text("job.pulled", "dictionaries", counts["dictionary"], "components", counts["component"])}, notes...), "; "), err
}

// awaitBranches succeeds at the deadline too, so that the job goes on with what it has. Its rows are the branches that are missing.
func (s *steps) awaitBranches(ctx context.Context, task *project.Task, result *control.TaskResult) (string, error) {
	office, day, deadline, told := s.Office(), s.day(task.Step.WaitBranches.Day), s.nextTime(task.Step.Clock), ""
	for {
		left := s.Clock.Until(deadline)
		in, trouble := office.Receive(ctx, "")
		for _, batch := range in.Batches {
			result.Counts, result.Batches = result.Counts.Plus(batch.Counts), append(result.Batches, batch.ID)
		}
		standings, err := office.Standings(ctx)
		if err != nil {
			return "", err
		}
		missing, empty := office.Missing(standings, day), ""
		if feeds := office.WithoutRows(standings, day); feeds != nil {
			empty = message.Text("job.no_rows_in", "feeds", strings.Join(feeds, ", "))
		}
		result.Rows = int64(len(missing))
		if len(missing) == 0 {
			return message.Text("job.branches_complete", "day", day, "empty", empty), nil
		}
		names := strings.Join(missing, ", ")
		if news := errors.Join(message.Error("job.waiting_for_branches", "branches", names), trouble, in.Troubles).Error(); news != told {
			told = news
			s.log(ctx, task.Name, news)
		}
		if left <= 0 {
			return message.Text("job.day_incomplete", "day", day, "branches", names, "empty", empty), office.Control.MarkIncomplete(ctx, day, missing)
		}
		if err := s.sleep(ctx, min(left, branchPoll)); err != nil {
			return "", err
		}
	}
}
