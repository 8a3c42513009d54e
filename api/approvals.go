package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

type approvalQuery struct {
	ID     int64 `path:"id"`
	Unmask bool  `query:"unmask" doc:"Gives the new values of masked cells in clear, to those who have that right."`
}

type decisionRequest struct {
	ID   int64 `path:"id"`
	Body *service.Decision
}

func (in *decisionRequest) decision() service.Decision { return *cmp.Or(in.Body, &service.Decision{}) }

// approvable are the routes whose change may have to wait for a second person.
var approvable = []string{
	"/batches/{id}/release", "/batches/{id}/undo", "/feeds/{name}/worksheet", "/feeds/{name}/rejects/{id}/fix", "/feeds/{name}/dismiss", "/feeds/{name}/files", "/dictionaries/{name}/edits",
}

// addApprovals comes after those routes, whose description it completes.
func addApprovals(r *routes) {
	list(r, route{"GET /approvals", access.Operator, "List the requests for a second person's approval, newest first"}, service.Approvals.List)
	single(r, route{"GET /approvals/{id}", access.Operator, "Show what a request would change"},
		func(ctx context.Context, v *service.Request, in *approvalQuery) (*service.ApprovalDetail, error) {
			return v.Approvals.Get(ctx, in.ID, in.Unmask)
		})
	direct[struct{}](r, route{"GET /approvals/{id}/file", access.Operator, "Download the worksheet or the upload of a pending request"},
		func(ctx context.Context, r request, in *byID) error {
			format, content, err := r.Approvals.File(ctx, in.ID)
			if err != nil {
				return err
			}
			return reply.Bytes(r.gin.Writer, r.gin.Request, fmt.Sprintf("request-%d.%s", in.ID, format), content)
		})
	single(r, route{"POST /approvals/{id}/approve", access.Operator, "Approve somebody else's request, and make its change"},
		func(ctx context.Context, v *service.Request, in *decisionRequest) (*batches, error) {
			return v.Approvals.Approve(ctx, in.ID, in.decision())
		})
	single(r, route{"POST /approvals/{id}/decline", access.Operator, "Decline a request, or withdraw one's own"},
		func(ctx context.Context, v *service.Request, in *decisionRequest) (*service.Approval, error) {
			return v.Approvals.Decline(ctx, in.ID, in.decision())
		})
	waiting := &huma.Response{Description: "The change needs approval. Nothing has changed, and `approval` is the number of the request.", Content: map[string]*huma.MediaType{
		"application/json": {Schema: r.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[reply.Fault](), true, "")},
	}}
	for path, item := range r.OpenAPI().Paths {
		if slices.Contains(approvable, path) {
			item.Post.Responses[fmt.Sprint(http.StatusAccepted)] = waiting
		}
	}
}
