package console

import (
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

func showJobs(r *request) error {
	jobs, err := r.user.Jobs.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	return r.show("jobs", jobs.Data)
}

func (r *request) stepGraph(steps []service.Step) *graph {
	nodes := make([]*node, len(steps))
	for i, step := range steps {
		nodes[i] = &node{id: step.Name, after: step.After, Name: step.Name, Note: r.term(step.Kind), Tone: toneOf(step.Status)}
		if step.Status != "" {
			nodes[i].Note = r.term(step.Status)
		} else if step.Kind == string(project.LoadStep) && r.isModel(step.Feed) {
			nodes[i].Note = r.term("build")
		}
	}
	return layOut(r.t("The steps, each after those that it waits for"), withoutShortcuts(nodes))
}

func showJob(r *request) error {
	var q service.Named
	if err := r.bind(&q); err != nil {
		return err
	}
	q.Name = r.gin.Param("name")
	runs, err := r.user.Jobs.Runs(r.ctx, &q)
	if err != nil {
		return err
	}
	jobs, err := r.user.Jobs.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	job := jobs.Data[slices.IndexFunc(jobs.Data, func(job service.Job) bool { return job.Name == q.Name })] // its runs were just given
	steps := job.Steps
	if job.LastRun != nil && job.LastRun.EndedAt == nil {
		run, err := r.user.Jobs.Run(r.ctx, job.LastRun.ID)
		if err != nil {
			return err
		} else if len(run.Steps) > 0 {
			steps = run.Steps
		}
	}
	return r.show("job", struct {
		service.Job
		Graph *graph
		Runs  *service.List[service.Run]
		File  string
	}{job, r.stepGraph(steps), runs, r.fileOf("jobs", job.Name)})
}

// span is a step's place on the timeline, in hundredths of the run.
type span struct {
	service.Step
	Start, Length float64
}

func timeline(run *service.Run) []span {
	spans, end := make([]span, len(run.Steps)), 0.0
	for i, step := range run.Steps {
		spans[i].Step = step
		if step.StartedAt == nil {
			continue
		} else if step.EndedAt == nil {
			spans[i].Seconds = time.Since(*step.StartedAt).Truncate(time.Second).Seconds()
		}
		spans[i].Start = max(0, step.StartedAt.Sub(*run.StartedAt).Seconds())
		end = max(end, spans[i].Start+spans[i].Seconds, 1)
	}
	for i, s := range spans {
		if s.StartedAt != nil {
			spans[i].Start, spans[i].Length = 99*s.Start/end, 1+99*s.Seconds/end
		}
	}
	return spans
}

func showRun(r *request) error {
	run, err := r.user.Jobs.Run(r.ctx, r.id())
	if err != nil {
		return err
	}
	log, err := r.user.Jobs.Log(r.ctx, &service.Numbered{ID: run.ID, Page: service.Page{Cursor: r.query.Get("cursor")}})
	if err != nil {
		return err
	}
	return r.show("run", struct {
		*service.Run
		Graph    *graph
		Timeline []span
		Log      *service.List[service.LogLine]
	}{run, r.stepGraph(run.Steps), timeline(run), log})
}

// follow goes to the page of a run that was just started or changed.
func (r *request) follow(run *service.Run, err error) error {
	if err != nil {
		return err
	}
	return r.redirect(fmt.Sprint("/runs/", run.ID))
}

// startJob takes a first day without a last one as the only date.
func startJob(r *request) error {
	dates := service.RunDates{From: r.word("from"), To: r.word("to")}
	if dates.To == "" {
		dates = service.RunDates{Date: dates.From}
	}
	return r.follow(r.user.Jobs.Start(r.ctx, r.gin.Param("name"), dates))
}

func resumeRun(r *request) error { return r.follow(r.user.Jobs.Resume(r.ctx, r.id())) }
func cancelRun(r *request) error { return r.follow(r.user.Jobs.Cancel(r.ctx, r.id())) }

func pauseJob(r *request) error {
	if err := r.user.Jobs.Pause(r.ctx, r.gin.Param("name"), r.form.Has("paused")); err != nil {
		return err
	}
	return r.redirect(r.self())
}
