package serve

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-co-op/gocron/v2"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/status"
	"github.com/decant-etl/decant/internal/store/control"
)

// How often a server looks for jobs that are due or queued, for stale models, for alerts and other news to send, and for what has expired.
const (
	jobPoll    = time.Second
	modelPoll  = 15 * time.Second
	alertPoll  = 10 * time.Second
	watchPoll  = 30 * time.Second
	reportPoll = time.Minute
	expiryPoll = 10 * time.Minute
	// watchTimeout makes a store that hangs a finding.
	watchTimeout = time.Minute
	// outagePatience is how long a store may be away, as while it starts, before that is news.
	outagePatience = time.Minute
)

// keepDuties runs the site's timed work until the context ends. A run that is cut short then is queued again.
func (t *Site) keepDuties(ctx context.Context) {
	var attending sync.Map
	var runs sync.WaitGroup
	dispatch := func(e *app.App) error {
		due, err := e.Jobs.Due(ctx)
		for _, job := range due {
			if _, busy := attending.LoadOrStore(job, true); !busy {
				runs.Go(func() {
					defer attending.Delete(job)
					t.server.report(ctx, "run job "+job.Name, e.Jobs.RunDue(ctx, job))
					t.watch(ctx)
				})
			}
		}
		return err
	}
	clock, err := gocron.NewScheduler(gocron.WithStopTimeout(time.Hour),
		gocron.WithGlobalJobOptions(gocron.WithSingletonMode(gocron.LimitModeReschedule), gocron.WithStartAt(gocron.WithStartImmediately())))
	if err != nil {
		t.server.Log.Error("cannot keep the schedules", "error", err)
		return
	}
	every := func(interval time.Duration, duty func()) {
		_, _ = clock.NewJob(gocron.DurationJob(interval), gocron.NewTask(duty)) // the intervals are valid
	}
	every(watchPoll, func() { t.watch(ctx) })
	clock.Start()
	if t.awaitApp(ctx) {
		every(jobPoll, func() { t.server.report(ctx, "look for due jobs", dispatch(t.App())) })
		t.officeDuties(ctx, every)
		if login := t.Project.Login; login.Connections() != nil {
			every(time.Duration(login.Recheck), func() {
				t.server.report(ctx, "check the users of the directory", access.Recheck(ctx, t.Project, t.server.stores.Control))
			})
		}
		every(modelPoll, func() { t.server.report(ctx, "build the models", t.buildModels(ctx)) })
		teller := t.App().AlertTeller()
		teller.Polls = true
		every(alertPoll, func() { t.server.report(ctx, "send an alert", teller.Tell(ctx)) })
		every(reportPoll, func() { t.server.report(ctx, "correct the reports", t.correctReports(ctx)) })
		every(expiryPoll, func() { t.server.report(ctx, "clear expired requests", t.server.stores.Control.ExpireApprovals(ctx)) })
		every(expiryPoll, func() { t.server.report(ctx, "clear what has expired", t.App().Jobs.Expire(ctx)) })
	}
	<-ctx.Done()
	_ = clock.Shutdown() // it waits for the duties, which the context has ended
	runs.Wait()
}

func (t *Site) buildModels(ctx context.Context) error {
	batches, err := t.App().Loader.BuildStale(ctx)
	for _, b := range batches {
		t.server.logBatch(b)
	}
	return err
}

func (t *Site) correctReports(ctx context.Context) (failures error) {
	for _, r := range t.App().Project.Reports {
		sent, err := t.App().Reports.Correct(ctx, r, true)
		if failures = errors.Join(failures, err); len(sent) > 0 {
			t.server.Log.Info("sent corrected reports", "report", r.Name, "copies", len(sent))
		}
	}
	return failures
}

func (t *Site) awaitApp(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-t.ready:
		return true
	}
}

// watch sends the project's channels what is new.
func (t *Site) watch(ctx context.Context) {
	s := t.server
	s.watching.Lock()
	defer s.watching.Unlock()
	// Each change to the project's files starts a site anew, which is no outage.
	if len(t.Project.Notify) == 0 || ctx.Err() != nil || t.App() == nil && time.Since(t.started) < outagePatience {
		return
	}
	var store *control.Store
	findings, whole := []status.Finding{status.Unreachable(message.Error("serve.stores_never_opened"))}, false
	if e := t.App(); e != nil {
		looking, cancel := context.WithTimeout(ctx, watchTimeout)
		defer cancel()
		findings, whole = e.Status.Findings(looking, time.Now())
		store = s.stores.Control
	}
	if whole {
		s.lastWhole = time.Now()
	}
	if ctx.Err() == nil && (whole || time.Since(s.lastWhole) > outagePatience) {
		s.report(ctx, "send a notice", s.notifier.Tell(ctx, t.Project, store, findings, whole, time.Now()))
	}
}
