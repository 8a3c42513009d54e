package api

import (
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/operate/access"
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
		who.Address = c.ClientIP()
		if err != nil {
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
