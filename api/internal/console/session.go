package console

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/desk"
	"github.com/decant-etl/decant/internal/project"
)

const (
	loginPath     = "/login"
	sessionCookie = "decant_session"
	maxLoginForm  = 16 << 10
	maxForm       = desk.MaxUpload + 4<<20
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
		if err := s.readForm(r, maxForm); err != nil {
			return err
		} else if subtle.ConstantTimeCompare([]byte(r.PostForm.Get("csrf")), []byte(r.formToken())) != 1 {
			return desk.Forbidden(r.t("This form is from an earlier login. Open the page again."))
		}
		if err = handle(r); err == nil || reply.FaultOf(err).Status == http.StatusForbidden {
			return err
		}
		r.report(err)
		return page(r)
	})
}

func (s *console) admit(r *request) error {
	if r.secret = r.cookie(sessionCookie); r.secret == "" {
		return access.ErrNoSession
	}
	who, err := s.desk.Session(r.ctx, r.secret)
	if err != nil {
		return err
	}
	who.Address = r.gin.ClientIP()
	r.gin.Set(reply.IdentityKey, who)
	for deadline := time.Now().Add(reloadPatience); ; time.Sleep(50 * time.Millisecond) {
		if r.visit, err = s.desk.Admit(who); !errors.Is(err, desk.ErrStarting) || time.Now().After(deadline) {
			return err
		}
	}
}

func (s *console) readForm(r *request, limit int64) error {
	if s.origins.Check(r.Request) != nil {
		return desk.Forbidden(r.t("This form was sent from another site."))
	}
	r.Body = http.MaxBytesReader(r.gin.Writer, r.Body, limit)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(limit)
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return project.UsageError(r.t("The form could not be read. A file may have up to %v MiB.", desk.MaxUpload>>20))
	}
	r.form = maps.Clone(r.PostForm)
	return nil
}
