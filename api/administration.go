package api

import (
	"context"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

type byPath struct {
	Path string `query:"path" required:"true" doc:"Such as feeds/orders.yaml."`
}

type fileRequest struct {
	Path string `query:"path" required:"true" doc:"Such as feeds/orders.yaml."`
	Body service.FileChange
}

type tokenRequest struct{ Body service.TokenRequest }

func addAdministration(r *routes) {
	list(r, route{"GET /users", access.Admin, "List the users"}, service.Users.List)
	single(r, route{"PUT /users/{name}", access.Admin, "Add, change or disable a user; what is left out stays"},
		func(ctx context.Context, v *service.Request, in *sent[service.UserChange]) (*service.User, error) {
			return v.Users.Save(ctx, in.Name, in.Body)
		})
	silent(r, route{"DELETE /users/{name}", access.Admin, "Remove a user, whose name stays taken"},
		func(ctx context.Context, v *service.Request, in *byName) error { return v.Users.Remove(ctx, in.Name) })
	list(r, route{"GET /tokens", access.Admin, "List the tokens"}, service.Tokens.List)
	single(r, route{"POST /tokens", access.Admin, "Make a token, and show it this once"},
		func(ctx context.Context, v *service.Request, in *tokenRequest) (*service.Token, error) {
			return v.Tokens.Issue(ctx, in.Body)
		})
	silent(r, route{"DELETE /tokens/{id}", access.Admin, "Revoke a token"},
		func(ctx context.Context, v *service.Request, in *byID) error { return v.Tokens.Revoke(ctx, in.ID) })
	list(r, route{"GET /audit", access.Admin, "List the audit trail, newest first"}, service.Health.AuditTrail)
	list(r, route{"GET /connections", access.Admin, "List the connections"}, service.Health.Connections)
	single(r, route{"POST /connections/{name}/test", access.Admin, "Test a connection"},
		func(ctx context.Context, v *service.Request, in *byName) (*service.Trial, error) {
			return v.Health.TestConnection(ctx, in.Name)
		})
	list(r, route{"GET /files", access.Admin, "List the project's files"}, service.Files.List)
	single(r, route{"GET /file", access.Admin, "Read a project file"},
		func(_ context.Context, v *service.Request, in *byPath) (*service.File, error) {
			return v.Files.Get(in.Path)
		})
	single(r, route{"PUT /file", access.Admin, "Validate and save, or remove, a project file"},
		func(ctx context.Context, v *service.Request, in *fileRequest) (*service.File, error) {
			return v.Files.Save(ctx, in.Path, in.Body)
		})
	list(r, route{"GET /file/versions", access.Admin, "List the texts that a project file has had"}, service.Files.Versions)
	addPlan(r)
	addSchemas(r)
}
