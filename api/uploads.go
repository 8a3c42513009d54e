package api

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/decant-etl/decant/api/internal/upload"
	"github.com/decant-etl/decant/internal/service"
)

type worksheetUpload struct {
	Name   string `path:"name"`
	Format string `query:"format" enum:"xlsx,csv" default:"xlsx"`
}

type fileUpload struct {
	Name string `path:"name"`
	service.Delivery
}

// uploadOutcome has the batches that a file has made.
type uploadOutcome struct {
	service.List[service.Batch]
	Notices []string `json:"notices,omitempty" doc:"What was skipped or must wait, and why."`
}

// uploading registers an operation whose body is a file. In has no field for that, since it would then be held in memory.
func uploading[In any](r *routes, at route, do func(context.Context, *service.Request, *In, io.Reader) (*batches, error)) {
	operation := r.operation(at)
	operation.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
	}}
	huma.Register(r, operation, func(ctx context.Context, in *In) (*body[uploadOutcome], error) {
		r := requestOf(ctx)
		made, err := do(ctx, r.Request, in, upload.Limited(r.gin, r.gin.Request.Body, service.MaxUpload, uploadTimeout))
		if err != nil {
			return nil, faultOf(ctx, err)
		}
		return &body[uploadOutcome]{&uploadOutcome{*made, r.Remarks()}}, nil
	})
}
