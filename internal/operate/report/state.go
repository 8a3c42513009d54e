package report

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/divergence"
	"github.com/decant-etl/decant/internal/operate/branch"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/operate/status"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// state is how complete and how sound the data behind a report is.
type state struct {
	lacks []lack
	// failed and untested are the KPIs that have not passed their tests.
	failed, untested []*project.KPI
	// branches has how they computed what head office has gathered.
	branches divergence.Record
	// limited is set for a viewer who may not know of all feeds.
	limited bool
}

// lack is one reason why figures may be too low, or behind.
type lack struct {
	feed *project.Feed
	// A delivery has its date, and its captures or its branch. Any other lack has its words.
	date     string
	captures project.Captures
	branch   string
	words    *message.Message
	// earlier is set for a day before the report's own period, which only a section with a longer one reads.
	earlier bool
}

func (s state) incomplete() bool {
	return s.failed != nil || slices.ContainsFunc(s.lacks, func(l lack) bool { return !l.earlier })
}

// unsound tells whether figures may be wrong, and not just lack a delivery.
func (s state) unsound() bool {
	return s.failed != nil || slices.ContainsFunc(s.lacks, func(l lack) bool { return l.feed.Model != nil })
}

func (e *edition) readState(ctx context.Context) (s state, err error) {
	for _, k := range e.report.KPIs() {
		tests, err := e.Stores.Control.LatestKPITests(ctx, k.Name)
		if err != nil {
			return s, err
		} else if slices.ContainsFunc(tests, func(t *control.KPITest) bool { return len(t.Failures) > 0 }) {
			s.failed = append(s.failed, k)
		} else if len(tests) == 0 {
			s.untested = append(s.untested, k)
		}
	}
	if s.branches, err = divergence.Read(ctx, e.Project, e.Stores.Control); err != nil {
		return s, err
	}
	sources := e.Project.Sources(e.report.Reads())
	for _, feed := range sources {
		var lacks []lack
		switch {
		case feed.Gathered():
			lacks, err = e.lackingBranches(ctx, feed)
		case feed.ByDate():
			lacks, err = e.lackingDays(ctx, feed)
		case feed.Model == nil:
			lacks, err = e.lackingBatches(ctx, feed)
		}
		if s.lacks = append(s.lacks, lacks...); err != nil {
			return s, err
		}
	}
	standings, err := e.Loader.Standings(ctx)
	for _, standing := range standings {
		if standing.Stale() && slices.Contains(sources, standing.Model) {
			s.lacks = append(s.lacks, lack{feed: standing.Model, words: message.New("report.model_stale", "model", standing.Model.Name)})
		}
	}
	return s, err
}

func (e *edition) lackingDays(ctx context.Context, feed *project.Feed) (lacks []lack, err error) {
	record, err := days.Reader{Control: e.Stores.Control, Feeds: e.Loader.Feeds.Reader}.Record(ctx, feed)
	if err != nil {
		return nil, err
	}
	first, last := e.own.From, record.Owed(min(e.date, e.own.To))
	for _, s := range e.report.Sections {
		if slices.Contains(e.Project.Sources(s.Feeds), feed) {
			first = min(first, e.periods[s].From)
		}
	}
	if record.Start() == "" { // nothing says when it began
		first = last
	}
	for _, date := range record.Dates(max(min(first, last), record.Start()), last) {
		for _, d := range record.On(date, e.now) {
			if d.Due && !d.Came || d.State == days.Held || d.State == days.Failed {
				lacks = append(lacks, lack{feed: feed, date: date, captures: d.Captures, earlier: date < feed.DateFor(min(e.own.From, last))})
			}
		}
	}
	return lacks, nil
}

func (e *edition) lackingBranches(ctx context.Context, feed *project.Feed) (lacks []lack, err error) {
	standings, err := branch.Office{Project: e.Project, Control: e.Stores.Control, Loader: e.Loader}.Standings(ctx)
	for _, s := range standings {
		if last := min(e.date, e.own.To); s.Feed == feed.Name && s.Through < last && slices.Contains(feed.Source.Branches, s.Branch) {
			lacks = append(lacks, lack{feed: feed, date: last, branch: s.Branch})
		}
	}
	return lacks, err
}

// lackingBatches is for a feed whose loads have no date. What it lacks now says nothing of a period that is long past.
func (e *edition) lackingBatches(ctx context.Context, feed *project.Feed) (lacks []lack, err error) {
	held, err := e.Stores.Control.Batches(ctx, control.BatchFilter{Feed: feed.Name, Status: control.Held})
	if err != nil {
		return nil, err
	}
	last, err := e.Stores.Control.Batches(ctx, control.BatchFilter{Feed: feed.Name, Last: 1})
	for _, b := range append(held, slices.DeleteFunc(last, func(b *control.Batch) bool { return b.Status != control.Failed })...) {
		lacks = append(lacks, lack{feed: feed, words: message.New("report.batch_unpublished", "batch", b.ID, "feed", feed.Name)})
	}
	if err != nil || e.midnight(days.Add(e.own.To, 2)).Before(e.now) {
		return lacks, err
	}
	shortfalls, err := status.Survey{Project: e.Project, Stores: e.Stores, Loader: e.Loader}.Shortfalls(ctx, e.now, feed)
	if slices.ContainsFunc(shortfalls, func(s status.Shortfall) bool { return s.Kind == status.Silence }) {
		lacks = append(lacks, lack{feed: feed, words: message.New("report.feed_silent", "feed", feed.Name)})
	}
	return lacks, err
}

// within keeps the lacks that can touch the rows of a scope. Unless a delivery is known to be the scope's own, its captures are left out.
func (s state) within(scope map[string][]string) state {
	all := s.lacks
	s.lacks = nil
	for _, l := range all {
		own, foreign := true, false
		for column, values := range scope {
			value, known := l.feed.Captured(l.captures, column)
			if l.branch != "" && column == project.BranchColumn {
				value, known = l.branch, true
			}
			own, foreign = own && known, foreign || known && !slices.Contains(values, value)
		}
		if !own {
			l.captures, l.branch = "", ""
		}
		if !foreign && (len(s.lacks) == 0 || s.lacks[len(s.lacks)-1] != l) {
			s.lacks = append(s.lacks, l)
		}
	}
	return s
}

// seenBy names no feed that is out of a viewer's reach.
func (s state) seenBy(v Viewer) state {
	s = s.within(v.Scope)
	for i, l := range s.lacks {
		if !v.reaches(l.feed) {
			s.lacks[i].date, s.lacks[i].words = "", message.New("report.input_lacking")
		}
	}
	return s
}

// mostNamed keeps the status to a few lines.
const mostNamed = 12

// troubles words what keeps the report from being complete.
func (e *edition) troubles(s state) (sentences []string) {
	var deliveries []string
	for _, l := range s.lacks {
		if l.date == "" {
			sentences = append(sentences, l.words.In(e.language))
		} else {
			deliveries = append(deliveries, strings.TrimSpace(l.feed.Name+" "+l.date+" "+l.captures.Text()+l.branch))
		}
	}
	if more := len(deliveries) - mostNamed; more > 0 { // the latest matter most
		deliveries = append(deliveries[more:], e.phrase("report.and_more", "count", more))
	}
	if sentences = slices.Compact(sentences); deliveries != nil {
		sentences = append(sentences, e.phrase("report.deliveries_missing", "deliveries", strings.Join(deliveries, "; ")))
	}
	if s.failed != nil {
		sentences = append(sentences, e.phrase("report.tests_failed", "kpis", namesOf(s.failed)))
	}
	return sentences
}

func namesOf(kpis []*project.KPI) string {
	names := make([]string, len(kpis))
	for i, k := range kpis {
		names[i] = k.Name
	}
	return strings.Join(names, ", ")
}

func (e *edition) statusLine(c *draft, s state) string {
	var line []string
	if c.revision > 1 {
		line = append(line, e.phrase("report.revision", "revision", c.revision, "count", len(c.changes)))
	}
	if s.incomplete() {
		line = append(line, e.phrase("report.is_incomplete"))
	}
	line = append(line, e.phrase("report.as_of", "time", e.now.Format(minute)))
	if s.untested != nil {
		line = append(line, e.phrase("report.tests_not_run", "kpis", namesOf(s.untested)))
	} else if s.failed == nil && e.report.KPIs() != nil {
		line = append(line, e.phrase("report.tests_passed"))
	}
	if line = append(line, e.troubles(s)...); s.lacks == nil {
		line = append(line, e.phrase("report.nothing_missing"))
	}
	if c.partial {
		line = append(line, e.phrase("report.rows_unplaced", "column", e.report.ForEach))
	}
	return strings.Join(line, " ")
}

// Readiness says what a report for a date still waits for.
type Readiness struct {
	// Lacks is empty once its data is complete, and no test has failed.
	Lacks    string
	Untested []*project.KPI
}

// Readiness looks at the ledger, and changes nothing.
func (r Reporter) Readiness(ctx context.Context, report *project.Report, date string) (Readiness, error) {
	e, err := r.edition(report, Asked{Date: date}, language.English)
	if err != nil {
		return Readiness{}, err
	}
	s, err := e.readState(ctx)
	ready := Readiness{Untested: s.untested}
	if s.incomplete() {
		ready.Lacks = strings.Join(e.troubles(s), " ")
	}
	return ready, err
}
