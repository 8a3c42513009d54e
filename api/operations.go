package api

import (
	"context"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

type pauseRequest struct {
	Paused bool `json:"paused"`
}

type startRequest struct {
	Name string `path:"name"`
	service.RunDates
}

func addOperations(r *routes) {
	onRun := func(at route, do func(service.Jobs, context.Context, int64) (*service.Run, error)) {
		single(r, at, func(ctx context.Context, v *service.Request, in *byID) (*service.Run, error) {
			return do(v.Jobs, ctx, in.ID)
		})
	}
	list(r, route{"GET /status", access.Operator, "List what ran, and what is late, held or failing"}, service.Health.Status)
	list(r, route{"GET /jobs", access.Operator, "List the jobs with their graphs"}, service.Jobs.List)
	list(r, route{"GET /jobs/{name}/runs", access.Operator, "List a job's runs, newest first"}, service.Jobs.Runs)
	single(r, route{"POST /jobs/{name}/runs", access.Operator, "Queue a run of a job"},
		func(ctx context.Context, v *service.Request, in *startRequest) (*service.Run, error) {
			return v.Jobs.Start(ctx, in.Name, in.RunDates)
		})
	silent(r, route{"PUT /jobs/{name}/paused", access.Operator, "Pause a job's schedule, or let it go on"},
		func(ctx context.Context, v *service.Request, in *sent[pauseRequest]) error {
			return v.Jobs.Pause(ctx, in.Name, in.Body.Paused)
		})
	onRun(route{"GET /runs/{id}", access.Operator, "Show a run with its steps"}, service.Jobs.Run)
	list(r, route{"GET /runs/{id}/log", access.Operator, "List a run's log"}, service.Jobs.Log)
	onRun(route{"POST /runs/{id}/resume", access.Operator, "Queue a run again, from the step that failed"}, service.Jobs.Resume)
	onRun(route{"POST /runs/{id}/cancel", access.Operator, "End a run"}, service.Jobs.Cancel)
	list(r, route{"GET /archive", access.Operator, "List the archive's files"}, service.Archive.List)
	single(r, route{"POST /feeds/{name}/restore", access.Operator, "Bring archived months back to DW"},
		func(ctx context.Context, v *service.Request, in *sent[service.Restoration]) (*service.List[service.RestoredMonth], error) {
			return v.Archive.Restore(ctx, in.Name, in.Body)
		})
}
