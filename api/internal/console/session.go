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
	worksheetPath = "/worksheet"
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
		r := s.newRequest(c)
		if r.secret = r.cookie(sessionCookie); r.sentKept() {
			return
		} else if err := handle(r); err != nil {
			r.fail(err)
		}
	}
}

// admitted serves somebody who has logged in. For an action, page is where it was asked for.
func (s *console) admitted(handle, page handler) gin.HandlerFunc {
	return s.open(func(r *request) error {
		err := s.admit(r)
		if errors.Is(err, access.ErrNoSession) {
			return s.sendToLogin(r)
		} else if err != nil || r.sentKept() {
			return err
		} else if page == nil {
			r.takeTyped()
			return handle(r)
		}
		return s.withForm(r, maxForm, func() error { return act(r, handle, page) })
	})
}

// sendToLogin leads back to the page afterwards, with what was typed. From a download it leads to the page that offers that.
func (s *console) sendToLogin(r *request) error {
	if r.Method == http.MethodPost {
		_ = s.withForm(r, maxTypedForm, r.keepTyped) // one that cannot be read leaves nothing to keep
	}
	if r.query.Del("format"); r.here == worksheetPath {
		r.here = "/rejects"
	}
	login := address(loginPath, "next", r.self())
	if r.secret == "" {
		return r.redirect(login)
	}
	return r.leave(login, notice{Tone: careful, Text: r.t("Your login has ended. Log in again to go on.")})
}

// act does what a form asks for. If that fails, it shows the page again with the reason.
func act(r *request, handle, page handler) error {
	if subtle.ConstantTimeCompare([]byte(r.PostForm.Get("csrf")), []byte(r.formToken())) != 1 {
		if r.form.Get("typist") != r.user.Who.User {
			return service.AsForbidden(message.Plain(r.t("This form is from an earlier login. Open the page again.")))
		}
		r.report(service.AsForbidden(message.Plain(r.t("This form was from an earlier login, so nothing was done. Send it again."))))
		return page(r)
	}
	err := handle(r)
	if r.requested(err) {
		return r.leave(r.self())
	} else if err == nil || reply.FaultOf(err).Status == http.StatusForbidden {
		return err
	}
	r.report(err)
	return page(r)
}

func (s *console) admit(r *request) error {
	if r.secret == "" {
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
