package report

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/operate/report/document"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Options say what becomes of a report's copies.
type Options struct {
	// Date is the business date. It is yesterday by default.
	Date string
	// Out is a folder for the workbooks, or empty.
	Out string
	// Send gives each recipient the copy, unless they have it. Again does so even then.
	Send, Again bool

	// onlyChanged sends no copy that is as it was, not even to an address that is new since.
	onlyChanged bool
}

// Made is one copy that a run has made.
type Made struct {
	Organisation
	Date, Path string
	Revision   int
	Incomplete bool
	// SentTo has those who got it from this run. Unaddressed says why a destination has not.
	SentTo      []string
	Unaddressed error

	// isNew is set for an organisation that had no copy before.
	isNew    bool
	draft    *draft
	record   *control.ReportCopy
	document *document.Document
}

// isNews tells a correction that nobody has, or the copy of an organisation that had none.
func (m *Made) isNews() bool { return m.isNew || m.Revision > 1 && m.record.SentTo == nil }

// Run makes and records a report's copies. It gives them also if some could not be sent.
func (r Reporter) Run(ctx context.Context, report *project.Report, options Options) (made []*Made, err error) {
	if options.Send && len(report.Send) == 0 {
		return nil, project.Usage("report.send_missing", "report", report.Name)
	}
	e, err := r.edition(report, Asked{Date: options.Date}, r.Project.Language())
	if err != nil {
		return nil, err
	}
	err = r.Stores.Control.Exclusively(ctx, []string{lockOf(report)}, func() (err error) {
		made, err = e.run(ctx, options)
		return err
	})
	return made, err
}

func lockOf(report *project.Report) string { return "report:" + report.Name }

// run needs the report's lock.
func (e *edition) run(ctx context.Context, options Options) ([]*Made, error) {
	if err := e.Expire(ctx); err != nil {
		return nil, err
	}
	run, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	made, err := e.make(ctx)
	if err != nil {
		return nil, err
	}
	records := make([]*control.ReportCopy, len(made))
	for i, m := range made {
		records[i], run.Owed = m.record, run.Owed || options.Send || run.Sent && m.isNews()
	}
	if options.Out != "" {
		if err := e.write(ctx, made, options.Out); err != nil {
			return nil, err
		}
	}
	if err := e.Stores.Control.SaveReport(ctx, run, records); err != nil || !options.Send {
		return made, err
	}
	due := slices.DeleteFunc(slices.Clone(made), func(m *Made) bool { return options.onlyChanged && !m.isNews() })
	err = e.send(ctx, due, options)
	if run.Owed, run.Failure = err != nil, ""; err != nil {
		run.Failure = fmt.Sprintf("%.1000s", err)
	}
	return made, errors.Join(err, e.Stores.Control.SaveReport(ctx, run, nil))
}

// begin takes the feeds' marks before any figure is read, so that a load in between is noticed later.
func (e *edition) begin(ctx context.Context) (*control.ReportRun, error) {
	runs, err := e.Stores.Control.ReportRuns(ctx, e.report.Name)
	if err != nil {
		return nil, err
	}
	run := &control.ReportRun{Report: e.report.Name, Day: e.date, ForEach: e.report.ForEach, MadeAt: e.now}
	if at := slices.IndexFunc(runs, func(run *control.ReportRun) bool { return run.Day == e.date && run.ForEach == e.report.ForEach }); at >= 0 {
		run = runs[at]
	}
	run.LastDay, run.Masks, run.TriedAt = e.lastDay(), e.masksOf(e.report), e.now
	run.Marks, err = e.marksOf(ctx, e.report)
	return run, err
}

// make computes the copies, and finds each one's revision.
func (e *edition) make(ctx context.Context) (made []*Made, err error) {
	s, err := e.readState(ctx)
	if err != nil {
		return nil, err
	}
	history, drafts, err := e.recompute(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range drafts {
		m := &Made{Organisation: d.Organisation, Date: e.date, draft: d, record: d.place(history[d.Code]), isNew: history[d.Code] == nil}
		m.record.Day, m.record.MadeAt, m.Revision = e.date, e.now, d.revision
		made = append(made, m)
	}
	words, err := e.readLabels(ctx, drafts)
	for _, m := range made {
		own := s
		if m.Code != "" {
			own = s.within(map[string][]string{e.report.ForEach: m.members})
		}
		m.document, m.Incomplete, m.record.Incomplete = e.document(m.draft, words, own), own.incomplete(), own.incomplete()
	}
	return made, err
}

// recompute gives the date's recorded copies by organisation, and the copies as they would be now.
func (e *edition) recompute(ctx context.Context) (history map[string][]*control.ReportCopy, drafts []*draft, err error) {
	recorded, err := e.Stores.Control.ReportCopies(ctx, &control.ReportRun{Report: e.report.Name, Day: e.date, ForEach: e.report.ForEach}, true)
	if err != nil {
		return nil, nil, err
	}
	history = map[string][]*control.ReportCopy{}
	for _, c := range recorded {
		history[c.Organisation] = append(history[c.Organisation], c)
	}
	organisations, err := e.organisations(ctx, slices.Collect(maps.Keys(history)))
	if err == nil {
		drafts, err = e.drafts(ctx, asSent(organisations, history))
	}
	return history, drafts, err
}

// asSent leaves each value in the copies that it was sent in, so that an outlet which has moved since takes no past day along.
func asSent(organisations []Organisation, history map[string][]*control.ReportCopy) []Organisation {
	sent, placed := map[string][]string{}, map[string]bool{}
	for code, copies := range history {
		for _, c := range copies {
			if len(c.SentTo) > 0 {
				sent[code] = c.Members
			}
		}
		for _, member := range sent[code] {
			placed[member] = true
		}
	}
	for i, o := range organisations {
		if members, found := sent[o.Code]; found {
			newcomers := slices.DeleteFunc(slices.Clone(o.members), func(member string) bool { return placed[member] })
			organisations[i].members = slices.Concat(members, newcomers)
		}
	}
	return organisations
}

// place gives a draft its revision and its changes. A copy that nobody has got is simply replaced.
func (d *draft) place(history []*control.ReportCopy) *control.ReportCopy {
	sent := slices.DeleteFunc(slices.Clone(history), func(c *control.ReportCopy) bool { return len(c.SentTo) == 0 })
	record := &control.ReportCopy{Organisation: d.Code, Members: d.members, Figures: d.figures()}
	if d.revision = len(sent) + 1; len(sent) > 0 {
		last := sent[len(sent)-1]
		if d.changes = d.changesSince(last.Figures); d.changes == nil {
			if d.revision, record.SentTo = last.Revision, last.SentTo; len(sent) > 1 {
				d.changes = d.changesSince(sent[len(sent)-2].Figures)
			}
		}
	}
	record.Revision = d.revision
	return record
}
