package api

import (
	"context"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/desk"
)

type byPath struct {
	Path string `query:"path" required:"true" doc:"Such as feeds/orders.yaml."`
}

type fileRequest struct {
	Path string `query:"path" required:"true" doc:"Such as feeds/orders.yaml."`
	Body desk.FileChange
}

type tokenRequest struct{ Body desk.TokenRequest }

func addAdministration(r *routes) {
	list(r, route{"GET /users", access.Admin, "List the users"}, (*desk.Visit).Users)
	single(r, route{"PUT /users/{name}", access.Admin, "Add, change or disable a user"},
		func(ctx context.Context, v *desk.Visit, in *sent[desk.UserChange]) (*desk.User, error) {
			return v.SaveUser(ctx, in.Name, in.Body)
		})
	list(r, route{"GET /tokens", access.Admin, "List the tokens"}, (*desk.Visit).Tokens)
	single(r, route{"POST /tokens", access.Admin, "Make a token, and show it this once"},
		func(ctx context.Context, v *desk.Visit, in *tokenRequest) (*desk.Token, error) {
			return v.IssueToken(ctx, in.Body)
		})
	silent(r, route{"DELETE /tokens/{id}", access.Admin, "Revoke a token"},
		func(ctx context.Context, v *desk.Visit, in *byID) error { return v.RevokeToken(ctx, in.ID) })
	list(r, route{"GET /audit", access.Admin, "List the audit trail, newest first"}, (*desk.Visit).AuditTrail)
	list(r, route{"GET /connections", access.Admin, "List the connections"}, (*desk.Visit).Connections)
	single(r, route{"POST /connections/{name}/test", access.Admin, "Test a connection"},
		func(ctx context.Context, v *desk.Visit, in *byName) (*desk.Trial, error) {
			return v.TestConnection(ctx, in.Name)
		})
	list(r, route{"GET /files", access.Admin, "List the project's files"}, (*desk.Visit).Files)
	single(r, route{"GET /file", access.Admin, "Read a project file"},
		func(_ context.Context, v *desk.Visit, in *byPath) (*desk.File, error) { return v.File(in.Path) })
	single(r, route{"PUT /file", access.Admin, "Validate and save, or remove, a project file"},
		func(ctx context.Context, v *desk.Visit, in *fileRequest) (*desk.File, error) {
			return v.SaveFile(ctx, in.Path, in.Body)
		})
	list(r, route{"GET /file/versions", access.Admin, "List the texts that a project file has had"}, (*desk.Visit).FileVersions)
}
