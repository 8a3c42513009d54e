// Package layers is the loader: it runs feeds in their order, and takes people's requests to load, release, undo and replay.
package layers

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/divergence"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/layers/internal/intake"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/internal/planner"
	"github.com/decant-etl/decant/layers/model"
	"github.com/decant-etl/decant/layers/query"
	"github.com/decant-etl/decant/layers/rejects"
)

// Loader loads one project's feeds, and takes batches back. Any number may work at once, in any number of processes.
type Loader struct {
	// Feeds locks and commits. Rows and Rejects only read.
	Feeds   *feedtx.Manager
	Rows    query.Reader
	Rejects rejects.Reader

	project *project.Project
	intake  intake.Intake
	day     Day
	review  Review
	// builds has the options for each model, unless they are the default ones.
	builds func(*project.Feed) model.Options
}

// New makes a Loader on open stores. The participants that have views are asked for those too.
func New(ctx context.Context, p *project.Project, s *stores.Stores, options feedtx.Options) (*Loader, error) {
	secrets, err := feedtable.ReadSecrets(ctx, p, s.Control)
	if err != nil {
		return nil, err
	}
	return newLoader(p, s, secrets, options), nil
}

func newLoader(p *project.Project, s *stores.Stores, secrets feedtable.Secrets, options feedtx.Options) *Loader {
	feeds := feedtx.New(p, s, secrets, options)
	l := &Loader{
		Feeds: feeds, Rejects: rejects.NewReader(feeds.Reader), project: p,
		Rows:   query.Reader{Feeds: feeds.Reader, Users: s.Reader.Reader(), Notify: feeds.Options.Notify},
		intake: intake.Intake{Pipeline: pipeline.Pipeline{Planner: planner.Planner{Reader: feeds.Reader}}, Remarks: &intake.Remarks{}},
	}
	for _, participant := range options.Participants {
		if views, ok := participant.(query.Views); ok {
			l.Rows.Views = append(l.Rows.Views, views)
		}
	}
	return l
}

// As gives a Loader that works in another's name, tells notify what it has to say, and shows no progress.
func (l *Loader) As(actor string, notify func(message string)) *Loader {
	other := *l
	other.Feeds, other.Rows.Notify = l.Feeds.As(actor, notify), notify
	return &other
}

// Afresh gives a Loader that says all it finds of a source's files, also what an earlier run has said.
func (l *Loader) Afresh() *Loader {
	other := *l
	other.intake.Remarks = &intake.Remarks{}
	return &other
}

// Day is the business date of a run.
type Day = intake.Day

// On gives a Loader whose runs and loads are for a business date.
func (l *Loader) On(day Day) *Loader {
	other := *l
	other.day = day
	return &other
}

// Query runs a user's query, once the views that it names show the last commit. It tells of the stale models among them, and leaves w open.
func (l *Loader) Query(ctx context.Context, sql string, w export.Writer) error {
	if err := l.Feeds.CatchUp(ctx, l.Rows.NamedIn(sql)...); err != nil {
		return err
	}
	named := project.Expression{Text: sql}.Names()
	read := slices.DeleteFunc(l.Rows.NamedIn(sql), func(feed *project.Feed) bool {
		viaKPI := slices.ContainsFunc(l.project.KPIs, func(k *project.KPI) bool { return k.Feed == feed && slices.Contains(named, k.View()) })
		return !viaKPI && !slices.Contains(named, feed.Name)
	})
	if err := l.TellStale(ctx, read...); err != nil {
		return err
	}
	basis := divergence.OfFeeds(control.AllDays, read...)
	for _, k := range l.project.KPIs {
		if slices.Contains(named, k.View()) {
			basis.Measures = append(basis.Measures, k.Measures...)
		}
	}
	if err := l.TellDifferences(ctx, basis); err != nil {
		return err
	}
	return l.Rows.Select(ctx, sql, w)
}

// TellDifferences gives a notice for each way in which the branches have computed some figures differently.
func (l *Loader) TellDifferences(ctx context.Context, basis divergence.Basis) error {
	record, err := divergence.Read(ctx, l.project, l.Feeds.Control)
	for _, d := range record.In(basis) {
		l.Rows.Notify(d.Message().Error())
	}
	return err
}

// TellStale gives a notice for each model among some feeds whose rows are not those of its query.
func (l *Loader) TellStale(ctx context.Context, feeds ...*project.Feed) error {
	remarks, err := model.Remarks(ctx, l.Feeds.Control, feeds...)
	for _, remark := range remarks {
		l.Rows.Notify(remark)
	}
	return err
}

func (l *Loader) notify(feed *project.Feed, code message.Code, args ...any) {
	l.Feeds.Options.Notify(feed.Name + ": " + message.Text(code, args...))
}
