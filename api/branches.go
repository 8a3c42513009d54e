package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/decant-etl/decant/api/internal/upload"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/branch"
	"github.com/decant-etl/decant/internal/operate/standard"
	"github.com/decant-etl/decant/internal/service"
)

// pieceTimeout frees the connection of a branch that has stalled.
const pieceTimeout = 5 * time.Minute

func addBranches(r *routes) {
	direct[branch.PieceReceipt](r, route{"PUT /branch/pieces/{name}", access.Sender, "Send a piece of a bundle, with a branch's token"},
		func(ctx context.Context, r request, in *byName) error {
			upload.ReadWithin(r.gin, pieceTimeout)
			receipt, err := r.Branches.TakePiece(ctx, in.Name, r.gin.Request.Body)
			return answer(r, receipt, err)
		})
	direct[struct{}](r, route{"GET /branch/standards", access.Sender, "Fetch the standards, sealed for a branch's token"},
		func(ctx context.Context, r request, _ *struct{}) error {
			return r.Branches.Standards(ctx, func(content *io.SectionReader) error {
				r.gin.DataFromReader(http.StatusOK, content.Size(), "application/octet-stream", content, nil)
				return nil
			})
		})
	direct[struct{}](r, route{"PUT /branch/inventory", access.Sender, "Say which definitions a branch runs, sealed with its token"},
		func(ctx context.Context, r request, _ *struct{}) error {
			upload.ReadWithin(r.gin, pieceTimeout)
			taken, err := r.Branches.TakeInventory(ctx, r.gin.Request.Body)
			return answer(r, taken, err)
		})
	list(r, route{"GET /standard/branches", access.Operator, "List each branch's version of the standard, and its local changes"}, service.Branches.Standings)
	list(r, route{"GET /standard/definitions", access.Operator, "List the definitions that each branch runs"}, service.Branches.Definitions)
	list(r, route{"GET /standard/versions", access.Operator, "List the published versions of the standard"}, service.Branches.Versions)
	list(r, route{"GET /standard/files", access.Admin, "List the files of a version, with their texts"}, service.Branches.VersionFiles)
	single(r, route{"POST /standard/versions", access.Admin, "Publish the folder standard/ as the next version"},
		func(ctx context.Context, v *service.Request, in *struct{ Body standard.Publishing }) (*standard.Publication, error) {
			return v.Branches.Publish(ctx, in.Body)
		})
	single(r, route{"POST /standard/pull", access.Admin, "At a branch, take what head office hands out"},
		func(ctx context.Context, v *service.Request, in *struct{ Body standard.Consent }) (*service.List[branch.Pulled], error) {
			return v.Branches.Pull(ctx, in.Body)
		})
}
