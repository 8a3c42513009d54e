package kpi

import (
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Unbuilt lists the KPIs whose rollup a feed's next load builds from the stored rows.
func (e *Engine) Unbuilt(feed *project.Feed, now control.Snapshot) (kpis []*project.KPI) {
	for _, p := range e.plansOf(feed) {
		if _, found := (view{snapshot: now}).rollup(p); !found && p.digest != "" && now.Mark > 0 {
			kpis = append(kpis, p.KPI)
		}
	}
	return kpis
}
