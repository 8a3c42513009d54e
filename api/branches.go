package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/decant-etl/decant/api/internal/upload"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/branch"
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
}
