package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/decant-etl/decant/api/internal/reply"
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
		_ = http.NewResponseController(r.gin.Writer).SetReadDeadline(time.Now().Add(uploadTimeout)) // every server's writer takes one
		made, err := r.ReplayFile(ctx, in.Name, in.Format, sendersBody{http.MaxBytesReader(r.gin.Writer, r.gin.Request.Body, desk.MaxUpload)})
		return &body[batches]{made}, faultOf(ctx, err)
	})
}

// sendersBody lays a failure to read it at the sender's door.
type sendersBody struct{ io.Reader }

func (b sendersBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	if long, found := errors.AsType[*http.MaxBytesError](err); found {
		return n, reply.NewFault(http.StatusRequestEntityTooLarge, fmt.Sprintf("the limit is %d MiB", long.Limit>>20))
	} else if err != nil && !errors.Is(err, io.EOF) {
		return n, reply.NewFault(http.StatusBadRequest, "the body is cut or damaged: "+err.Error())
	}
	return n, err
}
