package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/message"
)

func refuse(c *gin.Context, status int, err error) { tell(c, reply.NewFault(status, err)) }

func fail(c *gin.Context, err error) { tell(c, reply.FaultOf(err)) }

func tell(c *gin.Context, f *reply.Fault) {
	prepare(c, f)
	c.Header("Content-Type", f.ContentType(""))
	c.AbortWithStatusJSON(f.Status, f)
}

// prepare sets the headers that go with a fault, and hands its cause to the log.
func prepare(c *gin.Context, f *reply.Fault) {
	switch f.Status {
	case http.StatusServiceUnavailable:
		c.Header("Retry-After", "5")
	case http.StatusTooManyRequests:
		c.Header("Retry-After", "1")
	case http.StatusUnauthorized:
		c.Writer.Header()["Www-Authenticate"] = []string{"Bearer", `Basic realm="Decant API: the token is the password"`}
	}
	if f.Cause != nil {
		_ = c.Error(f.Cause)
	}
}

func faultOf(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	f := reply.FaultOf(err)
	prepare(requestOf(ctx).gin, f)
	return f
}

// huma's own refusals are faults too. 422 is kept for a project file that is wrong.
func init() {
	huma.NewError = func(status int, detail string, causes ...error) huma.StatusError {
		if status == http.StatusUnprocessableEntity {
			status = http.StatusBadRequest
		}
		wrong, found := errors.AsType[*huma.ErrorDetail](errors.Join(causes...))
		if !found {
			return reply.NewFault(status, message.Error("request.refused", "reason", detail))
		}
		// The value is left out, since it may be a password.
		f := reply.NewFault(status, message.Error("request.invalid", "location", wrong.Location, "reason", wrong.Message))
		_, f.Parameter, _ = strings.Cut(wrong.Location, ".")
		return f
	}
}
