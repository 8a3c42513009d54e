package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/desk"
	"github.com/decant-etl/decant/internal/status"
)

// slowRequest is logged although it succeeded.
const slowRequest = time.Second

// meters log and count the requests, and give Prometheus the project's state.
type meters struct {
	desk     *desk.Desk
	registry *prometheus.Registry
	seconds  *prometheus.HistogramVec
}

func newMeters(d *desk.Desk) *meters {
	m := &meters{d, prometheus.NewRegistry(), prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "decant_http_request_duration_seconds", Help: "How long requests took.",
	}, []string{"method", "route", "code"})}
	m.registry.MustRegister(m.seconds, m, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// observe logs the route and not the address, whose parameters may hold anything.
func (m *meters) observe(c *gin.Context) {
	began := time.Now()
	c.Next()
	took, code, method := time.Since(began), c.Writer.Status(), c.Request.Method
	if c.FullPath() == "" {
		method = "other"
	}
	m.seconds.WithLabelValues(method, cmp.Or(c.FullPath(), "none"), strconv.Itoa(code)).Observe(took.Seconds())
	level := slog.LevelDebug
	if len(c.Errors) > 0 {
		level = slog.LevelError
	} else if code >= http.StatusBadRequest && c.FullPath() != "/readyz" || took > slowRequest {
		level = slog.LevelInfo
	}
	if log := m.desk.Server.Log; log.Enabled(c, level) {
		log.Log(c, level, "request", "method", method, "route", c.FullPath(), "status", code, "seconds", took.Seconds(),
			"actor", identityOf(c).Name, "client", c.ClientIP(), "error", strings.Join(c.Errors.Errors(), "; "))
	}
}

func (m *meters) serve(c *gin.Context) {
	if who := identityOf(c); !who.Has(access.Operator) || who.Limited() {
		refuse(c, http.StatusForbidden, "this needs the role operator, over all feeds and rows")
		return
	}
	promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}).ServeHTTP(c.Writer, c.Request)
}

var (
	cacheDesc = prometheus.NewDesc("decant_kpi_cache_total", "KPI requests, by whether the cache had the answer.", []string{"result"}, nil)
	careDesc  = prometheus.NewDesc("decant_findings", "What `decant status` finds, by state.", []string{"state"}, nil)
	lastDesc  = prometheus.NewDesc("decant_last_success_timestamp_seconds", "When a feed's last batch or a job's last run ended, if it went well.", []string{"kind", "name"}, nil)
	rowsDesc  = prometheus.NewDesc("decant_rows_last_day", "The accounts of the batches that were published in the last 24 hours.", []string{"feed", "fate"}, nil)
)

// Describe implements prometheus.Collector.
func (m *meters) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{cacheDesc, careDesc, lastDesc, rowsDesc} {
		to <- desc
	}
}

// Collect implements prometheus.Collector.
func (m *meters) Collect(to chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int64, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	hits, misses := m.desk.CacheCounts()
	to <- prometheus.MustNewConstMetric(cacheDesc, prometheus.CounterValue, float64(hits), "hit")
	to <- prometheus.MustNewConstMetric(cacheDesc, prometheus.CounterValue, float64(misses), "miss")
	engines := m.desk.Server.Site().Engines()
	if engines == nil {
		gauge(careDesc, 1, string(status.Failing))
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	states := map[status.State]int64{status.Failing: 0, status.Held: 0, status.Late: 0, status.Warning: 0}
	findings, _ := engines.Survey.Findings(ctx, time.Now())
	for _, f := range findings {
		if states[f.State]++; f.State == status.OK && !f.At.IsZero() {
			gauge(lastDesc, f.At.Unix(), f.Kind, f.Name)
		}
	}
	for state, count := range states {
		gauge(careDesc, count, string(state))
	}
	accounts, _ := engines.Survey.Stores.Control.AccountsSince(ctx, time.Now().Add(-24*time.Hour)) // an outage is among the findings
	for _, a := range accounts {
		gauge(rowsDesc, a.Rows, a.Feed, a.Fate)
	}
}
