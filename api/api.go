// Package api is Decant over HTTP.
package api

import (
	"net/http"
	"net/netip"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/console"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/serve"
	"github.com/decant-etl/decant/internal/service"
)

// New routes the requests to a server that has started. It believes X-Forwarded-For only from the proxies.
func New(server *serve.Server, proxies ...netip.Prefix) http.Handler {
	gin.SetMode(gin.ReleaseMode)
	router, d := gin.New(), service.New(server)
	router.ContextWithFallback, router.HandleMethodNotAllowed, router.RemoteIPHeaders = true, true, []string{"X-Forwarded-For"}
	var trusted []string
	for _, proxy := range proxies {
		trusted = append(trusted, proxy.String())
	}
	_ = router.SetTrustedProxies(trusted) // they are parsed already
	meters := newMeters(d)
	router.Use(meters.observe, gin.Recovery(), func(c *gin.Context) { c.Header("X-Content-Type-Options", "nosniff") })
	router.GET("/healthz", func(c *gin.Context) { c.String(http.StatusOK, "ok\n") })
	router.GET("/readyz", func(c *gin.Context) { ready(c, server) })
	router.GET("/metrics", authenticate(server), meters.serve)
	astray := console.Mount(router, d, newRoutes(router, d))
	unknown := func(status int, err error) gin.HandlerFunc {
		return func(c *gin.Context) {
			if strings.HasPrefix(c.Request.URL.Path, "/api/") {
				refuse(c, status, err)
			} else {
				astray(c)
			}
		}
	}
	router.NoRoute(unknown(http.StatusNotFound, message.Error("request.route_unknown")))
	router.NoMethod(unknown(http.StatusMethodNotAllowed, message.Error("request.method_unknown")))
	return router
}

func ready(c *gin.Context, server *serve.Server) {
	stores := server.Stores()
	if stores == nil || server.Site().App() == nil {
		refuse(c, http.StatusServiceUnavailable, service.ErrStarting)
	} else if _, _, err := stores.Control.Describe(c); err != nil {
		refuse(c, http.StatusServiceUnavailable, message.Error("store.postgres_down"))
	} else if err := stores.Warehouse.Exec(c, "SELECT 1 WHERE 0"); err != nil {
		refuse(c, http.StatusServiceUnavailable, message.Error("store.clickhouse_down"))
	} else {
		c.String(http.StatusOK, "ready\n")
	}
}
