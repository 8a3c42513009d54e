// Package api is Decant over HTTP.
package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/serve"
)

// New routes the requests to a server that has started.
func New(server *serve.Server) http.Handler {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.ContextWithFallback = true
	router.Use(gin.Recovery())
	router.GET("/healthz", func(c *gin.Context) { c.String(http.StatusOK, "ok\n") })
	router.GET("/readyz", func(c *gin.Context) { ready(c, server) })
	router.POST("/api/v1/feeds/:name/records", newReceiver(server).receive)
	router.NoRoute(func(c *gin.Context) { refuse(c, http.StatusNotFound, "there is no such route") })
	return router
}

func ready(c *gin.Context, server *serve.Server) {
	stores := server.Stores()
	if stores == nil || server.Site().Engines() == nil {
		refuse(c, http.StatusServiceUnavailable, "the stores are not open yet")
	} else if _, _, err := stores.Control.Describe(c); err != nil {
		refuse(c, http.StatusServiceUnavailable, "PostgreSQL is down")
	} else if err := stores.Warehouse.Exec(c, "SELECT 1 WHERE 0"); err != nil {
		refuse(c, http.StatusServiceUnavailable, "ClickHouse is down")
	} else {
		c.String(http.StatusOK, "ready\n")
	}
}

// problem is an error as RFC 9457 has it.
type problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func refuse(c *gin.Context, status int, detail string) {
	if c.Header("Content-Type", "application/problem+json"); status == http.StatusServiceUnavailable {
		c.Header("Retry-After", "5")
	}
	c.AbortWithStatusJSON(status, problem{http.StatusText(status), status, detail})
}

// authenticate gives nil once it has refused the request. The token comes as a bearer's, or as Basic's password.
func authenticate(c *gin.Context, server *serve.Server) *control.Token {
	_, text, basic := c.Request.BasicAuth()
	if scheme, rest, _ := strings.Cut(c.GetHeader("Authorization"), " "); !basic && strings.EqualFold(scheme, "Bearer") {
		text = strings.TrimSpace(rest)
	}
	token, err := (*control.Token)(nil), access.ErrUnknown
	if text != "" {
		token, err = server.Token(c.Request.Context(), text)
	}
	if errors.Is(err, access.ErrUnavailable) {
		refuse(c, http.StatusServiceUnavailable, err.Error())
	} else if err != nil {
		c.Header("WWW-Authenticate", "Bearer")
		refuse(c, http.StatusUnauthorized, err.Error())
	}
	return token
}
