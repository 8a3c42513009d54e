package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/desk"
)

// worksheetUpload has no field for the body, which would then be held in memory.
type worksheetUpload struct {
	Name   string `path:"name"`
	Format string `query:"format" enum:"xlsx,csv" default:"xlsx"`
}

func addWorksheetUpload(r *routes) {
	upload := r.operation(route{"POST /feeds/{name}/worksheet", access.Operator, "Replay a corrected worksheet"})
	upload.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
	}}
	huma.Register(r, upload, func(ctx context.Context, in *worksheetUpload) (*body[batches], error) {
		r := requestOf(ctx)
		readWithin(r.gin, uploadTimeout)
		made, err := r.ReplayFile(ctx, in.Name, in.Format, sendersBody{http.MaxBytesReader(r.gin.Writer, r.gin.Request.Body, desk.MaxUpload)})
		return &body[batches]{made}, faultOf(ctx, err)
	})
}
