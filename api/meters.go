package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

// slowRequest is logged although it succeeded.
const slowRequest = time.Second

// meters log and count the requests, and answer Prometheus.
type meters struct {
	service  *service.Service
	registry *prometheus.Registry
	seconds  *prometheus.HistogramVec
}

func newMeters(d *service.Service) *meters {
	m := &meters{d, prometheus.NewRegistry(), prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "decant_http_request_duration_seconds", Help: "How long requests took.",
	}, []string{"method", "route", "code"})}
	m.registry.MustRegister(m.seconds, projectState{d}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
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
	if log := m.service.Server.Log; log.Enabled(c, level) {
		log.Log(c, level, "request", "method", method, "route", c.FullPath(), "status", code, "seconds", took.Seconds(),
			"actor", identityOf(c).Name, "client", c.ClientIP(), "error", strings.Join(c.Errors.Errors(), "; "))
	}
}

func (m *meters) serve(c *gin.Context) {
	if who := identityOf(c); !who.Has(access.Operator) || who.Limited() {
		refuse(c, http.StatusForbidden, message.Error("access.metrics_forbidden"))
		return
	}
	promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}).ServeHTTP(c.Writer, c.Request)
}
