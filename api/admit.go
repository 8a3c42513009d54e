package api

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/serve"
)

// authenticate takes a token as a bearer's, or as Basic's password. Cookies count for nothing here, so no other site can borrow a login.
func authenticate(server *serve.Server) gin.HandlerFunc {
	return func(c *gin.Context) {
		_, text, basic := c.Request.BasicAuth()
		if scheme, rest, _ := strings.Cut(c.GetHeader("Authorization"), " "); !basic && strings.EqualFold(scheme, "Bearer") {
			text = strings.TrimSpace(rest)
		}
		who, err := access.Identity{}, access.ErrUnknown
		if text != "" {
			who, err = server.Token(c.Request.Context(), text)
		}
		if who.Address = c.ClientIP(); err != nil {
			fail(c, err)
		}
		c.Set(reply.IdentityKey, who)
	}
}

func identityOf(c *gin.Context) access.Identity {
	value, _ := c.Get(reply.IdentityKey)
	who, _ := value.(access.Identity)
	return who
}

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
