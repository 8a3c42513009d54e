package api

import (
	"context"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

func addReports(r *routes) {
	list(r, route{"GET /reports", access.Analyst, "List the reports"}, service.Reports.List)
	direct[struct{}](r, route{"GET /reports/{name}", access.Analyst, "Make a report's workbook, with the rows that the asker may see"},
		func(ctx context.Context, r request, q *service.ReportQuery) error {
			view, err := r.Reports.View(ctx, q, r.Project.Language())
			if err != nil {
				return err
			}
			name, content, err := r.Reports.Workbook(ctx, view)
			if err != nil {
				return err
			}
			return reply.Bytes(r.gin.Writer, r.gin.Request, name, content)
		})
	list(r, route{"GET /reports/{name}/copies", access.Operator, "List the copies that were made, who got them, and whether they are restated"}, service.Reports.Copies)
}
