package api

import (
	"cmp"
	"context"
	"golang.org/x/text/language"
	"io"
	"time"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
	"github.com/decant-etl/decant/layers/rejects"
)

type batches = service.List[service.Batch]

type fixRequest struct {
	Name string `path:"name"`
	ID   string `path:"id"`
	Body struct {
		Values  map[string]string `json:"values" doc:"The cells to change, by column."`
		Version uint32            `json:"version,omitempty" doc:"That of the reject which was corrected. A cell that somebody has corrected since is then not overwritten."`
	}
}

func addRejects(r *routes) {
	direct[service.RejectList](r, route{"GET /rejects", access.Regulator, "Search the rows that were turned away"}, searchRejects)
	direct[service.RejectSummary](r, route{"GET /rejects/summary", access.Regulator, "Count rejects by day and rule"}, sumUpRejects)
	direct[service.List[qualityRow]](r, route{"GET /quality", access.Regulator, "State what became of the rows of some days, and whether they came in time"}, stateQuality)
	direct[struct{}](r, route{"GET /rejects/worksheet", access.Regulator, "Download one feed's open rejects, to be corrected and replayed"},
		func(ctx context.Context, r request, q *service.RejectQuery) error {
			return reply.File(r.gin.Writer, r.gin.Request, q.Feed+"-worksheet", cmp.Or(q.Format, "xlsx"), func(out io.Writer) error { return r.Rejects.Worksheet(ctx, q, r.Project.Language(), out) })
		})
	single(r, route{"POST /feeds/{name}/replay", access.Operator, "Try open rejects again as they are"},
		func(ctx context.Context, v *service.Request, in *sent[*service.Replay]) (*batches, error) {
			return v.Rejects.Replay(ctx, in.Name, *cmp.Or(in.Body, &service.Replay{}))
		})
	single(r, route{"POST /feeds/{name}/rejects/{id}/fix", access.Operator, "Replay one reject with some cells changed"},
		func(ctx context.Context, v *service.Request, in *fixRequest) (*batches, error) {
			return v.Rejects.Fix(ctx, in.Name, in.ID, in.Body.Version, in.Body.Values)
		})
	single(r, route{"POST /feeds/{name}/dismiss", access.Operator, "Close open rejects as rows that will not be loaded"},
		func(ctx context.Context, v *service.Request, in *sent[service.Dismissal]) (*batches, error) {
			return v.Rejects.Dismiss(ctx, in.Name, in.Body)
		})
	uploading(r, route{"POST /feeds/{name}/worksheet", access.Operator, "Replay a corrected worksheet"},
		func(ctx context.Context, v *service.Request, in *worksheetUpload, content io.Reader) (*batches, error) {
			return v.Rejects.ReplayFile(ctx, in.Name, "worksheet."+in.Format, content)
		})
}

func searchRejects(ctx context.Context, r request, q *service.RejectQuery) error {
	if !q.Whole() {
		found, err := r.Rejects.List(ctx, q)
		return answer(r, found, err)
	}
	return r.table("rejects", q.Format, func(w export.Writer) error {
		purge, err := r.Rejects.Export(ctx, q, language.English, w)
		r.warnOf(purge)
		return err
	})
}

func sumUpRejects(ctx context.Context, r request, q *service.SummaryQuery) error {
	if !q.Whole() {
		summary, err := r.Rejects.Summary(ctx, q)
		return answer(r, summary, err)
	}
	return download(ctx, r, &q.Page, func() (*service.List[rejects.RejectTally], error) {
		summary, err := r.Rejects.Summary(ctx, q)
		if err != nil {
			return nil, err
		}
		r.warnOf(summary.Purge)
		return &summary.List, nil
	})
}

func (r request) warnOf(purge service.Purge) {
	if purge.PurgedBefore != nil {
		r.gin.Header("Decant-Purged-Before", purge.PurgedBefore.Format(time.RFC3339))
	}
}
