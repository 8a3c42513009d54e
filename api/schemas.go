package api

import (
	"context"
	"encoding/json"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

type schemaQuery struct {
	Name     string `path:"name" doc:"A kind of file, such as feed, kpi or decant."`
	Language string `header:"Accept-Language"`
}

func addSchemas(r *routes) {
	single(r, route{"GET /schemas/{name}", access.Admin, "Give the JSON Schema of a kind of project file"},
		func(_ context.Context, v *service.Request, in *schemaQuery) (*json.RawMessage, error) {
			schema, err := v.Files.Schema(in.Name, message.Spoken(in.Language))
			return new(json.RawMessage(schema)), err
		})
}
