package console

import (
	"errors"
	"regexp"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
)

func showLogin(r *request) error {
	var provider string
	if r.console.service.OffersOIDC() {
		provider = address(oidcPath, "next", r.query.Get("next"))
	}
	return r.show("login", provider)
}

// localAddress is one that no browser takes for another site's.
var localAddress = regexp.MustCompile(`^/(\w[\w/%.?=&+~-]*)?$`)

func (s *console) logIn(r *request) error {
	return s.withForm(r, maxLoginForm, func() error { return s.startSession(r) })
}

func (s *console) startSession(r *request) error {
	secret, err := s.service.LogIn(r.ctx, r.word("name"), r.PostForm.Get("password"), r.gin.ClientIP())
	if err != nil {
		r.report(r.reworded(err))
		return showLogin(r)
	}
	return r.enter(secret, r.query.Get("next"))
}

// enter gives the browser its session, and leads to the page that it had asked for.
func (r *request) enter(secret, next string) error {
	r.setCookie(sessionCookie, secret, 0)
	if localAddress.MatchString(next) {
		return r.redirect(next)
	}
	return r.redirect("/")
}

// translated is an error in the user's words.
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
	if err := r.user.Users.LogOut(r.ctx, r.secret); err != nil {
		return err
	}
	r.setCookie(sessionCookie, "", -time.Second)
	return r.redirect(loginPath)
}

func changePassword(r *request) error {
	if r.PostForm.Get("password") != r.PostForm.Get("again") {
		return project.AsUsage(message.Plain(r.t("The two new passwords differ.")))
	} else if err := r.user.Users.ChangePassword(r.ctx, r.PostForm.Get("old"), r.PostForm.Get("password")); err != nil {
		return r.reworded(err)
	}
	return r.leave(loginPath, notice{Tone: good, Text: r.t("Your password is changed. Log in with the new one.")})
}
