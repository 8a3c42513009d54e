package service

import (
	"context"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/alerts"
	"github.com/decant-etl/decant/internal/operate/days"
)

// AlertQuery picks the periods whose alerts are listed.
type AlertQuery struct {
	From string `query:"from" doc:"The first day, such as 2024-03-01. By default each alert's last 48 periods are listed."`
	To   string `query:"to" doc:"The last day, included."`
	Page
}

// Alerts lists those of the KPIs that the user may ask for, newest first.
func (a KPIs) Alerts(ctx context.Context, q *AlertQuery) (*List[alerts.Raised], error) {
	raised, err := a.alerts(ctx, q)
	if err != nil {
		return nil, err
	}
	return pageOf(raised, &q.Page)
}

// AlertRows writes a page of them as a table, and gives the next page's cursor. It leaves w open.
func (a KPIs) AlertRows(ctx context.Context, q *AlertQuery, w export.Writer) (next *string, err error) {
	raised, err := a.alerts(ctx, q)
	if err != nil {
		return nil, err
	}
	table := alerts.Table(raised)
	if q.Whole() {
		if err := a.r.Audit(ctx, "export alerts", "", q.From+"/"+q.To); err != nil {
			return nil, err
		}
		return nil, table.Write(w)
	}
	page, err := pageOf(table.Rows, &q.Page)
	if err != nil {
		return nil, err
	}
	table.Rows = page.Data
	return page.Next, table.Write(w)
}

func (a KPIs) alerts(ctx context.Context, q *AlertQuery) (raised []alerts.Raised, err error) {
	if err := a.r.Need(access.Analyst); err != nil {
		return nil, err
	}
	asked, err := days.ParseRange(q.From, q.To)
	if err != nil {
		return nil, err
	}
	err = a.r.query(ctx, q.Whole(), func(ctx context.Context) (err error) {
		raised, err = a.r.app.Alerts.List(ctx, a.askable(), asked, a.r.Who.Scope)
		return err
	})
	return raised, err
}
