package kpi

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// StandIns answers from the rows for each KPI that is new or has changed since the feed was last loaded.
func (k maintainer) StandIns(ctx context.Context, feed *project.Feed, now control.Snapshot, rows string, exists func(string) bool) (standIns []warehouse.StandIn) {
	for _, p := range k.plansOf(feed) {
		_, rolledUp := now.Rollups[p.digest]
		if exists(p.View()) && (rolledUp || p.digest == "") || p.check(ctx, k.Engine, p.aggregates) != nil {
			continue
		}
		aggregates, columns := p.viewColumns()
		dimensions := warehouse.Names(p.dimensionNames()...)
		query := fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s GROUP BY %s)", list("_day AS "+project.PeriodColumn, dimensions, list(columns...)),
			list(p.day+" AS _day", dimensions, ofRows(aggregates)), p.counted(rows), list("_day", dimensions))
		standIns = append(standIns, warehouse.StandIn{Name: p.View(), Query: query})
	}
	return standIns
}
