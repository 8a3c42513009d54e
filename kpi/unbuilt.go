package kpi

import (
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Unbuilt lists the KPIs whose rollup a feed's next load builds from the stored rows.
func (e *Engine) Unbuilt(feed *project.Feed, now control.Snapshot) (kpis []*project.KPI) {
	unbuilt := func(p *plan) bool {
		_, found := view{snapshot: now}.rollup(p)
		return !found && p.digest != ""
	}
	for _, p := range e.plansOf(feed) {
		if now.Mark > 0 && slices.ContainsFunc(p.withCompanions(), unbuilt) {
			kpis = append(kpis, p.KPI)
		}
	}
	return kpis
}
