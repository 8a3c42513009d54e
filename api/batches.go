package api

import (
	"context"
	"fmt"
	"io"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

type batchRowQuery struct {
	ID int64 `path:"id"`
	service.BatchRowQuery
}

type loadRequest struct {
	Name string `path:"name"`
	Date string `query:"date" doc:"Takes only this business date."`
}

type fileOfBatch struct {
	ID   int64  `path:"id"`
	File string `query:"file" doc:"Only this file of the batch."`
}

type releaseRequest struct {
	ID      int64 `path:"id"`
	Replace bool  `query:"replace" doc:"Withdraws the rows of earlier files of the same names."`
}

func addBatches(r *routes) {
	list(r, route{"GET /batches", access.Regulator, "List the ledger, newest first"}, service.Batches.List)
	single(r, route{"GET /batches/{id}", access.Regulator, "Explain what became of every row of a batch"},
		func(ctx context.Context, v *service.Request, in *byID) (*service.BatchDetail, error) {
			return v.Batches.Get(ctx, in.ID)
		})
	direct[tableRows](r, route{"GET /batches/{id}/rows", access.Operator, "List the rows behind one count of a batch"},
		func(ctx context.Context, r request, in *batchRowQuery) error {
			return r.rows(fmt.Sprint("batch-", in.ID), &in.Page, func(w export.Writer) (*string, error) { return r.Batches.Rows(ctx, in.ID, &in.BatchRowQuery, w) })
		})
	list(r, route{"GET /days", access.Regulator, "List the business dates that the feeds have, and those that they lack"}, service.Batches.Days)
	single(r, route{"POST /feeds/{name}/run", access.Operator, "Load what is new, and answer when that is done"},
		func(ctx context.Context, v *service.Request, in *loadRequest) (*batches, error) {
			return v.Batches.Run(ctx, in.Name, in.Date)
		})
	uploading(r, route{"POST /feeds/{name}/files", access.Operator, "Put a file among those of a feed or a dictionary, and load it"},
		func(ctx context.Context, v *service.Request, in *fileUpload, content io.Reader) (*batches, error) {
			return v.Batches.Upload(ctx, in.Name, in.Delivery, content)
		})
	direct[tableRows](r, route{"GET /feeds/{name}/rows", access.Operator, "List a feed's rows in DW"},
		func(ctx context.Context, r request, in *entryQuery) error {
			return r.rows(in.Name, &in.Page, func(w export.Writer) (*string, error) { return r.Batches.Published(ctx, in.Name, &in.RowQuery, w) })
		})
	single(r, route{"POST /batches/{id}/reload", access.Operator, "Load a batch's undone or discarded files again"},
		func(ctx context.Context, v *service.Request, in *fileOfBatch) (*batches, error) {
			return v.Batches.Reload(ctx, in.ID, in.File)
		})
	single(r, route{"POST /feeds/{name}/reprocess/stale", access.Operator, "Mend the rows that differ from what their lookups give now"},
		func(ctx context.Context, v *service.Request, in *byName) (*batches, error) {
			return v.Batches.ReprocessStale(ctx, in.Name)
		})
	single(r, route{"POST /batches/{id}/undo", access.Operator, "Take a batch back"},
		func(ctx context.Context, v *service.Request, in *fileOfBatch) (*batches, error) {
			return v.Batches.Undo(ctx, in.ID, in.File)
		})
	single(r, route{"POST /batches/{id}/release", access.Operator, "Publish a held batch past its tolerances"},
		func(ctx context.Context, v *service.Request, in *releaseRequest) (*batches, error) {
			return v.Batches.Release(ctx, in.ID, in.Replace)
		})
	single(r, route{"POST /batches/{id}/discard", access.Operator, "End a held batch without publishing it"},
		func(ctx context.Context, v *service.Request, in *byID) (*batches, error) {
			return v.Batches.Discard(ctx, in.ID)
		})
}
