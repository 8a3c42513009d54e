package api

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/catalogue"
	"github.com/decant-etl/decant/internal/service"
)

type kpiAnswer struct {
	tableRows
	service.Freshness
}

func addKPIs(r *routes) {
	list(r, route{"GET /kpis", access.Analyst, "List the KPIs with their dimensions and measures"}, service.KPIs.List)
	direct[kpiAnswer](r, route{"GET /kpis/{name}", access.Analyst, "Compute a KPI by dimensions and periods"}, askKPI)
	list(r, route{"GET /kpis/{name}/tests", access.Analyst, "List the last result of each of a KPI's tests"}, service.KPIs.Tests)
	direct[tableRows](r, route{"GET /alerts", access.Analyst, "List the periods and groups in which a KPI is past an alert's threshold"},
		func(ctx context.Context, r request, q *service.AlertQuery) error {
			return r.rows("alerts", &q.Page, func(w export.Writer) (*string, error) { return r.KPIs.AlertRows(ctx, q, w) })
		})
	single(r, route{"GET /catalogue", access.Analyst, "Describe every feed, model, column, rule and KPI, with its lineage"},
		func(ctx context.Context, v *service.Request, _ *struct{}) (*catalogue.Catalogue, error) {
			return v.KPIs.Catalogue(ctx)
		})
}

// askKPI also puts the freshness in headers, since a file has no place for it.
func askKPI(ctx context.Context, r request, q *service.KPIQuery) error {
	a, err := r.KPIs.Ask(ctx, q)
	if err != nil {
		return err
	}
	r.gin.Header("Decant-Mark", fmt.Sprint(a.Mark))
	r.gin.Header("Decant-Tests", a.Tests)
	r.gin.Header(reply.StaleHeader, fmt.Sprint(a.Stale))
	if a.Differences != nil {
		r.gin.Header("Decant-Computed-Differently", "true")
	}
	if a.PublishedAt != nil {
		r.gin.Header("Decant-Published-At", a.PublishedAt.Format(time.RFC3339))
	}
	if q.Whole() {
		return r.table(q.Name, q.Format, a.Write)
	}
	text, err := a.Encoded(func() ([]byte, error) {
		rows, err := rowsOf(func(w export.Writer) (*string, error) { return a.Next, a.Write(w) })
		if err != nil {
			return nil, err
		}
		return json.Marshal(kpiAnswer{rows, a.Freshness})
	})
	if err == nil {
		reply.JSON(r.gin.Writer, r.gin.Request, text)
	}
	return err
}
