package api

import (
	"context"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

type entryQuery struct {
	Name string `path:"name"`
	service.RowQuery
}

func addDictionaries(r *routes) {
	list(r, route{"GET /dictionaries", access.Operator, "List the dictionaries"}, service.Dictionaries.List)
	direct[tableRows](r, route{"GET /dictionaries/{name}", access.Operator, "List a dictionary's entries"},
		func(ctx context.Context, r request, in *entryQuery) error {
			return r.rows(in.Name, &in.Page, func(w export.Writer) (*string, error) { return r.Dictionaries.Entries(ctx, in.Name, &in.RowQuery, w) })
		})
	list(r, route{"GET /dictionaries/{name}/history", access.Operator, "List a dictionary's changes, newest first"}, service.Dictionaries.Revisions)
	single(r, route{"POST /dictionaries/{name}/edits", access.Operator, "Set, remove or reset an entry"},
		func(ctx context.Context, v *service.Request, in *sent[service.EntryEdit]) (*batches, error) {
			return v.Dictionaries.EditEntry(ctx, in.Name, in.Body)
		})
}
