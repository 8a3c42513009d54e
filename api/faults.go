package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/reply"
)

func refuse(c *gin.Context, status int, detail string) { tell(c, reply.NewFault(status, detail)) }

func fail(c *gin.Context, err error) { tell(c, reply.FaultOf(err)) }

func tell(c *gin.Context, p *reply.Fault) {
	prepare(c, p)
	c.Header("Content-Type", p.ContentType(""))
	c.AbortWithStatusJSON(p.Status, p)
}

// prepare sets the headers that go with a problem, and hands its cause to the log.
func prepare(c *gin.Context, p *reply.Fault) {
	switch p.Status {
	case http.StatusServiceUnavailable:
		c.Header("Retry-After", "5")
	case http.StatusTooManyRequests:
		c.Header("Retry-After", "1")
	case http.StatusUnauthorized:
		c.Writer.Header()["Www-Authenticate"] = []string{"Bearer", `Basic realm="Decant API: the token is the password"`}
	}
	if p.Cause != nil {
		_ = c.Error(p.Cause)
	}
}

func faultOf(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	p := reply.FaultOf(err)
	prepare(requestOf(ctx).gin, p)
	return p
}

func init() {
	huma.NewError = func(status int, detail string, causes ...error) huma.StatusError {
		if status == http.StatusUnprocessableEntity {
			status = http.StatusBadRequest
		}
		p := reply.NewFault(status, detail)
		if fault, found := errors.AsType[*huma.ErrorDetail](errors.Join(causes...)); found {
			// The value is left out, since it may be a password.
			_, p.Parameter, _ = strings.Cut(fault.Location, ".")
			p.Detail = fault.Location + ": " + fault.Message
		}
		return p
	}
}
