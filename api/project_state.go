package api

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/decant-etl/decant/internal/operate/status"
	"github.com/decant-etl/decant/internal/service"
)

var (
	cacheDesc = prometheus.NewDesc("decant_kpi_cache_total", "KPI requests, by whether the cache had the answer.", []string{"result"}, nil)
	careDesc  = prometheus.NewDesc("decant_findings", "What `decant status` finds, by state.", []string{"state"}, nil)
	lastDesc  = prometheus.NewDesc("decant_last_success_timestamp_seconds", "When a feed's last batch, a model's last build or a job's last run ended, if it went well.", []string{"kind", "name"}, nil)
	rowsDesc  = prometheus.NewDesc("decant_rows_last_day", "The accounts of the batches that were published in the last 24 hours.", []string{"feed", "fate"}, nil)
)

// projectState is read anew for each scrape.
type projectState struct{ service *service.Service }

// Describe implements prometheus.Collector.
func (projectState) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{cacheDesc, careDesc, lastDesc, rowsDesc} {
		to <- desc
	}
}

// Collect implements prometheus.Collector.
func (p projectState) Collect(to chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int64, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	hits, misses := p.service.CacheCounts()
	to <- prometheus.MustNewConstMetric(cacheDesc, prometheus.CounterValue, float64(hits), "hit")
	to <- prometheus.MustNewConstMetric(cacheDesc, prometheus.CounterValue, float64(misses), "miss")
	wired := p.service.Server.Site().App()
	if wired == nil {
		gauge(careDesc, 1, string(status.Failing))
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	states := map[status.State]int64{status.Failing: 0, status.Held: 0, status.Late: 0, status.Warning: 0, status.Stale: 0}
	findings, _ := wired.Status.Findings(ctx, time.Now())
	for _, f := range findings {
		states[f.State]++
		if f.State == status.OK && !f.At.IsZero() {
			gauge(lastDesc, f.At.Unix(), f.Kind, f.Name)
		}
	}
	for state, count := range states {
		gauge(careDesc, count, string(state))
	}
	accounts, _ := wired.Stores.Control.AccountsSince(ctx, time.Now().Add(-24*time.Hour)) // an outage is among the findings
	for _, a := range accounts {
		gauge(rowsDesc, a.Rows, a.Feed, a.Fate)
	}
}
