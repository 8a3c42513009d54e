package api

import (
	"context"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/desk"
)

type pauseRequest struct {
	Paused bool `json:"paused"`
}

func addOperations(r *routes) {
	onRun := func(at route, do func(*desk.Visit, context.Context, int64) (*desk.Run, error)) {
		single(r, at, func(ctx context.Context, v *desk.Visit, in *byID) (*desk.Run, error) { return do(v, ctx, in.ID) })
	}
	list(r, route{"GET /status", access.Operator, "List what ran, and what is late, held or failing"}, (*desk.Visit).Status)
	list(r, route{"GET /jobs", access.Operator, "List the jobs with their graphs"}, (*desk.Visit).Jobs)
	list(r, route{"GET /jobs/{name}/runs", access.Operator, "List a job's runs, newest first"}, (*desk.Visit).Runs)
	single(r, route{"POST /jobs/{name}/runs", access.Operator, "Queue a run of a job"},
		func(ctx context.Context, v *desk.Visit, in *byName) (*desk.Run, error) {
			return v.StartJob(ctx, in.Name)
		})
	silent(r, route{"PUT /jobs/{name}/paused", access.Operator, "Pause a job's schedule, or let it go on"},
		func(ctx context.Context, v *desk.Visit, in *sent[pauseRequest]) error {
			return v.Pause(ctx, in.Name, in.Body.Paused)
		})
	onRun(route{"GET /runs/{id}", access.Operator, "Show a run with its steps"}, (*desk.Visit).JobRun)
	list(r, route{"GET /runs/{id}/log", access.Operator, "List a run's log"}, (*desk.Visit).Log)
	onRun(route{"POST /runs/{id}/resume", access.Operator, "Queue a run again, from the step that failed"}, (*desk.Visit).Resume)
	onRun(route{"POST /runs/{id}/cancel", access.Operator, "End a run"}, (*desk.Visit).Cancel)
	list(r, route{"GET /archive", access.Operator, "List the archive's files"}, (*desk.Visit).Archive)
	single(r, route{"POST /feeds/{name}/restore", access.Operator, "Bring archived months back to DW"},
		func(ctx context.Context, v *desk.Visit, in *sent[desk.Restoration]) (*desk.List[desk.RestoredMonth], error) {
			return v.Restore(ctx, in.Name, in.Body)
		})
}
