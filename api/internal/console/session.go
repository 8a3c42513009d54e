package console

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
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

// setCookie makes a cookie that lasts so long: for 0 until the browser closes, and for less not at all.
func (r *request) setCookie(name, value string, life time.Duration) {
	http.SetCookie(r.gin.Writer, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.encrypted(),
	})
}

// encrypted tells whether the browser has used TLS, to this server or to a proxy before it.
func (r *request) encrypted() bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}

func (r *request) cookie(name string) string {
	value, _ := r.gin.Cookie(name)
	return value
}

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

func showLogin(r *request) error { return r.show("login", nil) }

// localAddress is one that no browser takes for another site's.
var localAddress = regexp.MustCompile(`^/(\w[\w/%.?=&+~-]*)?$`)

func (s *console) logIn(r *request) error {
	if err := s.readForm(r, maxLoginForm); err != nil {
		return err
	}
	secret, err := s.desk.LogIn(r.ctx, r.word("name"), r.PostForm.Get("password"), r.gin.ClientIP())
	if err != nil {
		r.report(r.reworded(err))
		return showLogin(r)
	}
	r.setCookie(sessionCookie, secret, 0)
	if next := r.query.Get("next"); localAddress.MatchString(next) {
		return r.redirect(next)
	}
	return r.redirect("/")
}

// translated is an error in the visitor's words.
type translated struct {
	error
	text string
}

func (e translated) Error() string { return e.text }
func (e translated) Unwrap() error { return e.error }

// reworded translates the reasons why a password is not accepted.
func (r *request) reworded(err error) error {
	switch {
	case errors.Is(err, access.ErrWrongPassword):
		return translated{err, r.t("The name or the password is wrong.")}
	case errors.Is(err, access.ErrThrottled):
		return translated{err, r.t("Too many tries have failed. Wait a minute.")}
	}
	return err
}

func logOut(r *request) error {
	if err := r.visit.LogOut(r.ctx, r.secret); err != nil {
		return err
	}
	r.setCookie(sessionCookie, "", -time.Second)
	return r.redirect(loginPath)
}
