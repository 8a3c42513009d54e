package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/decant-etl/decant/api/internal/upload"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

// worksheetUpload has no field for the body, which would then be held in memory.
type worksheetUpload struct {
	Name   string `path:"name"`
	Format string `query:"format" enum:"xlsx,csv" default:"xlsx"`
}

func addWorksheetUpload(r *routes) {
	operation := r.operation(route{"POST /feeds/{name}/worksheet", access.Operator, "Replay a corrected worksheet"})
	operation.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
	}}
	huma.Register(r, operation, func(ctx context.Context, in *worksheetUpload) (*body[batches], error) {
		r := requestOf(ctx)
		made, err := r.Rejects.ReplayFile(ctx, in.Name, in.Format, upload.Limited(r.gin, r.gin.Request.Body, service.MaxUpload, uploadTimeout))
		return &body[batches]{made}, faultOf(ctx, err)
	})
}
