package report

import (
	"context"

	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Listed is a copy that was made.
type Listed struct {
	Report string
	*control.ReportCopy
	// Restated tells whether its figures have changed since. It is nil where they are gone, or cannot be computed again.
	Restated *bool
}

// List gives a report's copies by date, organisation and revision. It changes nothing.
func (r Reporter) List(ctx context.Context, report *project.Report, wanted days.Range) (all []Listed, err error) {
	w, runs, err := r.watch(ctx, report)
	for i := 0; i < len(runs) && err == nil; i++ {
		if day := runs[i].Day; day >= wanted.From && (wanted.To == "" || day <= wanted.To) {
			var listed []Listed
			listed, err = w.list(ctx, runs[i])
			all = append(all, listed...)
		}
	}
	return all, err
}

func (w *watch) list(ctx context.Context, run *control.ReportRun) (listed []Listed, err error) {
	overtaken, err := w.overtaken(ctx, run)
	if err != nil {
		return nil, err
	}
	copies, err := w.Stores.Control.ReportCopies(ctx, run, false)
	restated := map[string]*bool{}
	if overtaken && err == nil {
		restated, err = w.compare(ctx, run.Day)
	}
	for i, c := range copies {
		l := Listed{run.Report, c, restated[c.Organisation]}
		if replaced := i+1 < len(copies) && copies[i+1].Organisation == c.Organisation; replaced || !overtaken {
			l.Restated = &replaced
		}
		listed = append(listed, l)
	}
	return listed, err
}

// compare tells, by organisation, whether the latest copy of a date differs from what it would be now.
func (w *watch) compare(ctx context.Context, date string) (map[string]*bool, error) {
	e, err := w.edition(w.report, Asked{Date: date}, w.Project.Language())
	if err != nil {
		return nil, err
	}
	history, drafts, err := e.recompute(ctx)
	if isArchived(err) {
		return nil, nil
	}
	restated := map[string]*bool{}
	for _, d := range drafts {
		if copies := history[d.Code]; copies != nil && copies[len(copies)-1].Figures != nil {
			restated[d.Code] = new(d.changesSince(copies[len(copies)-1].Figures) != nil)
		}
	}
	return restated, err
}
