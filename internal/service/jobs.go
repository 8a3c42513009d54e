package service

import (
	"context"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
)

// Job is a job with its graph.
type Job struct {
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Schedule    string     `json:"schedule"`
	BuiltIn     bool       `json:"built_in"`
	Paused      bool       `json:"paused"`
	Next        *time.Time `json:"next"`
	Steps       []Step     `json:"steps" doc:"Each comes after all that it waits for."`
	LastRun     *Run       `json:"last_run"`
}

// Step is a task of a job, and within a run how it stands.
type Step struct {
	Name        string     `json:"name"`
	Kind        string     `json:"kind"`
	After       []string   `json:"after"`
	Status      string     `json:"status,omitempty"`
	Tries       int        `json:"tries,omitempty"`
	StartedAt   *time.Time `json:"started_at,omitempty"`
	EndedAt     *time.Time `json:"ended_at,omitempty"`
	Seconds     float64    `json:"seconds,omitempty"`
	Detail      string     `json:"detail,omitempty"`
	Batches     []int64    `json:"batches,omitempty"`
	Run         int64      `json:"run,omitempty" doc:"The run of another job that it started."`
	Feed        string     `json:"feed,omitempty" doc:"The feed, dictionary or model that it is for."`
	Unpublished []int64    `json:"unpublished,omitempty" doc:"The held and failed batches for which it failed."`
}

func stepsOf(job *project.Job) (steps []Step) {
	for _, task := range job.Tasks {
		steps = append(steps, Step{Name: task.Name, Kind: string(task.Step.Kind), After: task.AfterNames()})
		if task.Feed != nil {
			steps[len(steps)-1].Feed = task.Feed.Name
		}
	}
	return steps
}

// List lists the project's jobs.
func (a Jobs) List(ctx context.Context, page *Page) (*List[Job], error) {
	if err := a.r.needUnlimited(access.Operator); err != nil {
		return nil, err
	}
	schedules, err := a.r.control.JobSchedules(ctx)
	if err != nil {
		return nil, err
	}
	var all []Job
	for _, job := range a.r.Project.Jobs {
		s := schedules[job.Name]
		listed := Job{Name: job.Name, Description: job.Description, BuiltIn: job.BuiltIn, Paused: s.Paused, Next: a.r.local(s.Due), Steps: stepsOf(job)}
		if job.Schedule != nil {
			listed.Schedule = job.Schedule.String()
		}
		runs, err := a.r.control.JobRuns(ctx, job.Name, 1)
		if err != nil {
			return nil, err
		} else if len(runs) > 0 {
			listed.LastRun = a.runOf(runs[0])
		}
		all = append(all, listed)
	}
	return pageOf(all, page)
}

func (a Jobs) job(name string) (*project.Job, error) {
	if err := a.r.needUnlimited(access.Operator); err != nil {
		return nil, err
	}
	job, err := a.r.Project.Job(name)
	if err != nil {
		return nil, NotFound{err}
	}
	return job, nil
}

// Pause leaves a job's slots out, or lets them go on.
func (a Jobs) Pause(ctx context.Context, name string, paused bool) error {
	if _, err := a.job(name); err != nil {
		return err
	}
	return a.r.change(ctx, "pause job", name, fmt.Sprint("paused: ", paused), func(ctx context.Context) error { return a.r.control.PauseJob(ctx, name, paused) })
}
