package api

import (
	"context"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/desk"
	"github.com/decant-etl/decant/internal/export"
)

type entryQuery struct {
	Name string `path:"name"`
	desk.RowQuery
}

func addDictionaries(r *routes) {
	list(r, route{"GET /dictionaries", access.Operator, "List the dictionaries"}, (*desk.Visit).Dictionaries)
	direct[tableRows](r, route{"GET /dictionaries/{name}", access.Operator, "List a dictionary's entries"},
		func(ctx context.Context, r request, in *entryQuery) error {
			return r.rows(in.Name, &in.Page, func(w export.Writer) (*string, error) { return r.Entries(ctx, in.Name, &in.RowQuery, w) })
		})
	list(r, route{"GET /dictionaries/{name}/history", access.Operator, "List a dictionary's changes, newest first"}, (*desk.Visit).Revisions)
	single(r, route{"POST /dictionaries/{name}/edits", access.Operator, "Set, remove or reset an entry"},
		func(ctx context.Context, v *desk.Visit, in *sent[desk.EntryEdit]) (*batches, error) {
			return v.EditEntry(ctx, in.Name, in.Body)
		})
}
