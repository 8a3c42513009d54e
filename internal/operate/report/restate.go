package report

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const (
	// retryPause lies between two tries to send, and correctionPause between two corrections of a date, as a stream may ask for.
	retryPause      = 10 * time.Minute
	correctionPause = time.Hour
	// removedKeep is how long the copies of a report whose file is gone are remembered.
	removedKeep = 30 * 24 * time.Hour
)

func (r Reporter) marksOf(ctx context.Context, report *project.Report) (map[string]control.InputMark, error) {
	states, err := r.Stores.Control.Feeds(ctx)
	marks := map[string]control.InputMark{}
	for _, feed := range report.Reads() {
		marks[feed.Name] = states[feed.Name].InputMark()
	}
	return marks, err
}

// masksOf identifies the masks of the columns that a report can show.
func (r Reporter) masksOf(report *project.Report) string {
	hash := sha256.New()
	for _, feed := range r.Project.Sources(report.Reads()) {
		for _, field := range feed.Fields {
			if field.Masked() {
				_, _ = fmt.Fprintf(hash, "%q %q %q %q\n", feed.Name, field.Name, field.Mask.Kind, field.Mask.SQL.Text)
			}
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// Expire forgets the copies that are past their report's `keep`, and the figures that a later mask may cover.
func (r Reporter) Expire(ctx context.Context) error {
	var kept []control.KeptReport
	for _, report := range r.Project.Reports {
		kept = append(kept, control.KeptReport{Name: report.Name, Masks: r.masksOf(report), Since: r.Now().Add(-time.Duration(report.Keep))})
	}
	return r.Stores.Control.ExpireReports(ctx, kept, r.Now().Add(-removedKeep))
}

// watch tells which runs the commits since have overtaken. It asks once for each mark.
type watch struct {
	Reporter
	report   *project.Report
	marks    map[string]control.InputMark
	earliest map[string]string
}

func (r Reporter) watch(ctx context.Context, report *project.Report) (*watch, []*control.ReportRun, error) {
	runs, err := r.Stores.Control.ReportRuns(ctx, report.Name)
	if err != nil {
		return nil, nil, err
	}
	marks, err := r.marksOf(ctx, report)
	return &watch{r, report, marks, map[string]string{}}, runs, err
}

// overtaken tells whether rows of a day that the run has read, or of an earlier one, have changed since.
func (w *watch) overtaken(ctx context.Context, run *control.ReportRun) (bool, error) {
	for _, feed := range w.report.Reads() {
		then, now := run.Marks[feed.Name], w.marks[feed.Name]
		if feed.Dictionary || then == now {
			continue
		} else if now.Since > then.Mark || now.Mark < then.Mark {
			return true, nil
		}
		key := fmt.Sprint(feed.Name, " ", then.Mark)
		if _, known := w.earliest[key]; !known {
			day, err := w.earliestChange(ctx, feed, then.Mark)
			if w.earliest[key] = day; err != nil {
				return false, err
			}
		}
		if day := w.earliest[key]; day != "" && day <= run.LastDay {
			return true, nil
		}
	}
	return false, nil
}

// earliestChange is empty if no day has changed after a mark. A statement of quality also changes with a day's rejects.
func (w *watch) earliestChange(ctx context.Context, feed *project.Feed, mark uint32) (string, error) {
	changed, err := w.Stores.Control.ChangedDays(ctx, feed.Name, mark+1, w.marks[feed.Name].Mark)
	var found []string
	if len(changed) > 0 {
		found = append(found, changed[0].Format(time.DateOnly))
	}
	if err == nil && slices.ContainsFunc(w.report.Sections, func(s *project.Section) bool { return s.Quality != nil && slices.Contains(s.Feeds, feed) }) {
		contents, failure := w.Loader.Feeds.Reader.Published(ctx, feed)
		if failure != nil {
			return "", failure
		}
		var day string
		err = w.Loader.Feeds.Reader.Warehouse.One(ctx, fmt.Sprintf("SELECT min(toString(toDate32(ifNull(row_time, loaded_at), %s))) FROM (%s) WHERE _attempt > %d",
			warehouse.Text(feed.Zone.String()), contents.Tables.StandingRejects(contents.Snapshot), mark), &day)
		if day != "" {
			found = append(found, day)
		}
	}
	if found == nil {
		return "", err
	}
	return slices.Min(found), err
}

// Correct sends the copies that are owed: corrections of those whose figures have changed, and any that could not be sent.
// With patience it waits between tries, as suits a caller that comes every minute.
func (r Reporter) Correct(ctx context.Context, report *project.Report, patience bool) (made []*Made, failures error) {
	if len(report.Send) == 0 {
		return nil, nil
	}
	err := r.Stores.Control.IfFree(ctx, lockOf(report), func() error {
		w, runs, err := r.watch(ctx, report)
		for i := 0; i < len(runs) && err == nil; i++ {
			more, failure := w.correct(ctx, runs[i], patience)
			made, failures = append(made, more...), errors.Join(failures, failure)
		}
		return err
	})
	return slices.DeleteFunc(made, func(m *Made) bool { return m.SentTo == nil }), errors.Join(err, failures)
}

func (w *watch) correct(ctx context.Context, run *control.ReportRun, patience bool) ([]*Made, error) {
	// A copy of a period that was still running is not wrong for what came after it.
	if run.ForEach != w.report.ForEach || !run.Owed && (!run.Sent || run.LastDay > run.Day || maps.Equal(run.Marks, w.marks)) {
		return nil, nil
	} else if waited := w.Now().Sub(run.TriedAt); patience && (run.Failure != "" && waited < retryPause || !run.Owed && run.Corrected && waited < correctionPause) {
		return nil, nil
	}
	if overtaken, err := w.overtaken(ctx, run); err != nil {
		return nil, err
	} else if !overtaken && !run.Owed {
		run.Marks = w.marks
		return nil, w.Stores.Control.SaveReport(ctx, run, nil)
	}
	e, err := w.edition(w.report, Asked{Date: run.Day}, w.Project.Language())
	if err != nil {
		return nil, err
	} else if s, err := e.readState(ctx); err != nil || s.unsound() && !run.Owed {
		return nil, err
	}
	return e.run(ctx, Options{Send: true, onlyChanged: !run.Owed})
}
