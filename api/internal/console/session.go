package console

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

const (
	loginPath     = "/login"
	sessionCookie = "decant_session"
	// reloadPatience covers the moment in which the server takes up a file that was just saved.
	reloadPatience = 3 * time.Second
)

// formToken proves that a form came from a page of this session.
func (r *request) formToken() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte("form "+r.secret)))
}

// open serves what needs no login.
func (s *console) open(handle handler) gin.HandlerFunc {
	return func(c *gin.Context) {
		r := newRequest(c)
		if err := handle(r); err != nil {
			r.fail(err)
		}
	}
}

// admitted serves somebody who has logged in. For an action, page is where it was asked for.
func (s *console) admitted(handle, page handler) gin.HandlerFunc {
	return s.open(func(r *request) error {
		err := s.admit(r)
		if errors.Is(err, access.ErrNoSession) {
			return r.redirect(address(loginPath, "next", r.self()))
		} else if err != nil {
			return err
		} else if page == nil {
			return handle(r)
		}
		return s.withForm(r, maxForm, func() error { return act(r, handle, page) })
	})
}

// act does what a form asks for. If that fails, it shows the page again with the reason.
func act(r *request, handle, page handler) error {
	if subtle.ConstantTimeCompare([]byte(r.PostForm.Get("csrf")), []byte(r.formToken())) != 1 {
		return service.AsForbidden(message.Plain(r.t("This form is from an earlier login. Open the page again.")))
	}
	err := handle(r)
	if err == nil || reply.FaultOf(err).Status == http.StatusForbidden {
		return err
	}
	r.report(err)
	return page(r)
}

func (s *console) admit(r *request) error {
	if r.secret = r.cookie(sessionCookie); r.secret == "" {
		return access.ErrNoSession
	}
	who, err := s.service.Session(r.ctx, r.secret)
	if err != nil {
		return err
	}
	who.Address = r.gin.ClientIP()
	r.gin.Set(reply.IdentityKey, who)
	for deadline := time.Now().Add(reloadPatience); ; time.Sleep(50 * time.Millisecond) {
		if r.user, err = s.service.Admit(r.ctx, who); !errors.Is(err, service.ErrStarting) || time.Now().After(deadline) {
			return err
		}
	}
}
