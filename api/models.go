package api

import (
	"context"
	"encoding/json"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

type buildRequest struct {
	Name string `path:"name"`
	Full bool   `query:"full" doc:"Builds all days, whatever is stale."`
}

type sqlRequest struct{ Body service.Statement }

type sqlResult struct {
	Columns   []string        `json:"columns" nullable:"false"`
	Data      json.RawMessage `json:"data" doc:"A flat object for each row. Decimals are exact numbers."`
	Truncated bool            `json:"truncated" doc:"The query has more rows than these."`
	Notices   []string        `json:"notices" nullable:"false" doc:"Of stale models and archived months."`
}

func addModels(r *routes) {
	list(r, route{"GET /models", access.Operator, "List the models with their inputs, and say which are stale"}, service.Models.List)
	single(r, route{"POST /models/{name}/build", access.Operator, "Build a model from the rows that its inputs have now"},
		func(ctx context.Context, v *service.Request, in *buildRequest) (*batches, error) {
			return v.Models.Build(ctx, in.Name, in.Full)
		})
	single(r, route{"POST /models/{name}/test", access.Operator, "Compare a model with a full recomputation, and run its examples"},
		func(ctx context.Context, v *service.Request, in *byName) (*service.List[service.ModelTest], error) {
			return v.Models.Test(ctx, in.Name)
		})
	single(r, route{"POST /models/test", access.Operator, "Test all models"},
		func(ctx context.Context, v *service.Request, _ *struct{}) (*service.List[service.ModelTest], error) {
			return v.Models.Test(ctx, "")
		})
	single(r, route{"POST /sql", access.Operator, "Query the published rows"}, querySQL)
}

func querySQL(ctx context.Context, v *service.Request, in *sqlRequest) (*sqlResult, error) {
	found, err := v.SQL.Query(ctx, in.Body)
	if err != nil {
		return nil, err
	}
	rows, err := rowsOf(func(w export.Writer) (*string, error) { return nil, found.Write(w) })
	result := &sqlResult{[]string{}, rows.Data, found.Truncated, append([]string{}, found.Notices...)}
	for _, column := range found.Columns {
		result.Columns = append(result.Columns, column.Name)
	}
	return result, err
}
