// Package app wires a project's parts on its open stores, for the commands, the server and the tests alike.
package app

import (
	"context"

	"github.com/jonboulle/clockwork"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/operate/alerts"
	"github.com/decant-etl/decant/internal/operate/branch"
	"github.com/decant-etl/decant/internal/operate/conform"
	"github.com/decant-etl/decant/internal/operate/jobs"
	"github.com/decant-etl/decant/internal/operate/plan"
	"github.com/decant-etl/decant/internal/operate/quality"
	"github.com/decant-etl/decant/internal/operate/report"
	"github.com/decant-etl/decant/internal/operate/status"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/model"
)

// App is one reading of a project's files, at work on its stores.
type App struct {
	Project *project.Project
	Stores  *stores.Stores

	Loader   *layers.Loader
	KPIs     *kpi.Engine
	Archiver *archive.Archiver
	Office   branch.Office
	Checker  conform.Checker
	Jobs     *jobs.Runner
	Status   status.Survey
	Reports  report.Reporter
	Planner  plan.Planner
	Quality  quality.Reader
	Alerts   alerts.Reader
}

// New makes an App whose jobs go by the real clock, and whose Project is p completed. It tells logJob, if that is not nil, each line of their logs.
func New(ctx context.Context, p *project.Project, s *stores.Stores, options feedtx.Options, logJob func(*control.JobRun, control.JobLine)) (*App, error) {
	if err := archive.RequireWhole(p); err != nil {
		return nil, err
	}
	p, err := model.Complete(ctx, p, s)
	if err != nil {
		return nil, err
	}
	kpis, loader, err := kpi.Open(ctx, p, s, options)
	if err != nil {
		return nil, err
	}
	if logJob == nil {
		logJob = func(*control.JobRun, control.JobLine) {}
	}
	return wire(jobs.Runner{Project: p, Stores: s, Loader: loader, KPIs: kpis, Clock: clockwork.NewRealClock(), Say: logJob}), nil
}

// As gives an App that works in another's name, and tells notify what it has to say.
func (a *App) As(actor string, notify func(message string)) *App {
	runner := *a.Jobs
	runner.Loader = a.Loader.As(actor, notify)
	return wire(runner)
}

// AlertTeller makes one that sends the project's alerts.
func (a *App) AlertTeller() *alerts.Teller {
	return &alerts.Teller{Reader: a.Alerts, Control: a.Stores.Control}
}

func wire(runner jobs.Runner) *App {
	p, s, loader := runner.Project, runner.Stores, runner.Loader
	return &App{
		Project: p, Stores: s, Loader: loader, KPIs: runner.KPIs, Jobs: &runner,
		Archiver: archive.New(p, s, loader.Feeds),
		Office:   runner.Office(),
		Checker:  conform.Checker{Project: p, Control: s.Control, Loader: loader},
		Status:   status.Survey{Project: p, Stores: s, Loader: loader},
		Quality:  quality.Reader{Control: s.Control, Feeds: loader.Feeds.Reader},
		Alerts:   alerts.Reader{KPIs: runner.KPIs, Rows: loader.Rows, Days: status.Survey{Stores: s, Loader: loader}.Days()},
		Reports:  runner.Reports(),
		Planner:  plan.Planner{Loader: loader, KPIs: runner.KPIs},
	}
}
