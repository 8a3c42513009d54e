package console

import (
	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/alerts"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

const alertRows = 200

func showAlerts(r *request) error {
	var q service.AlertQuery
	if err := r.bind(&q); err != nil {
		return err
	} else if q.Whole() {
		return reply.Table(r.gin.Writer, r.Request, "alerts", q.Format, func(w export.Writer) error {
			_, err := r.user.KPIs.AlertRows(r.ctx, &q, export.Worded(w, r.spoken, true))
			return err
		})
	}
	q.Limit = alertRows
	raised, err := r.user.KPIs.Alerts(r.ctx, &q)
	if err := r.tolerate(err); err != nil {
		return err
	}
	if raised != nil {
		if err := r.labelAlerts(raised.Data); err != nil {
			return err
		}
	}
	return r.show("alerts", raised)
}

func (r *request) labelAlerts(raised []alerts.Raised) error {
	shown := map[*project.KPI]codes{}
	for _, one := range raised {
		if shown[one.KPI] == nil {
			shown[one.KPI] = codes{}
		}
		for at, dimension := range one.Alert.By {
			shown[one.KPI].add(dimension, one.Group[at].Text)
		}
	}
	for k, values := range shown {
		if err := r.label(k.Feed.Name, values, func(column string) *project.Feed { return r.user.Project.DictionaryOfDimension(k, column) }); err != nil {
			return err
		}
	}
	return nil
}
