package api

import (
	"context"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
	"github.com/decant-etl/decant/layers"
)

func addPlan(r *routes) {
	list(r, route{"GET /plan", access.Admin, "List what the project's files would change in the stores"}, service.Files.Plan)
	single(r, route{"POST /feeds/{name}/rebuild", access.Admin, "Apply a change of type, key, time or time zone to the stored rows"},
		func(ctx context.Context, v *service.Request, in *sent[service.Rebuilding]) (*service.List[service.Batch], error) {
			return v.Files.Rebuild(ctx, in.Name, in.Body)
		})
	single(r, route{"POST /feeds/{name}/drop", access.Admin, "Remove from the stores a feed, dictionary or model whose file is gone"},
		func(ctx context.Context, v *service.Request, in *sent[service.Dropping]) (*layers.Leftover, error) {
			return v.Files.Drop(ctx, in.Name, in.Body)
		})
}
