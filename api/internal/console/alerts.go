package console

import (
	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/service"
)

const alertRows = 200

func showAlerts(r *request) error {
	var q service.AlertQuery
	if err := r.bind(&q); err != nil {
		return err
	} else if q.Whole() {
		return reply.Table(r.gin.Writer, r.Request, "alerts", q.Format, func(w export.Writer) error {
			_, err := r.user.KPIs.AlertRows(r.ctx, &q, w)
			return err
		})
	}
	q.Limit = alertRows
	raised, err := r.user.KPIs.Alerts(r.ctx, &q)
	if err := r.tolerate(err); err != nil {
		return err
	}
	return r.show("alerts", raised)
}
