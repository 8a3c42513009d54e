package console

import (
	"net/http"
	"time"
)

// Every post ends in a redirect, so that a reload repeats nothing. What it has to show waits on the server meanwhile.
const (
	noticeCookie = "decant_notice"
	typedCookie  = "decant_typed"
	// shownParameter names the page that a post has made.
	shownParameter = "shown"
	// liveHeader marks the script's request for a live part. Nobody sees the rest of that page, so it takes nothing that is shown once.
	liveHeader = "Decant-Live"
)

// keeper is apart for those who have not logged in, so that they push out nothing of the others.
func (r *request) keeper() *keeper {
	if r.user == nil {
		return r.console.strangers
	}
	return r.console.users
}

// leave ends an action on another page, which shows the notices once.
func (r *request) leave(to string, notices ...notice) error {
	r.setCookie(noticeCookie, r.keeper().put(&kept{notices: append(r.notices, notices...), once: true}), time.Minute)
	return r.redirect(to)
}

// done ends an action that went well, on its own page.
func (r *request) done(text string) error { return r.leave(r.self(), notice{Tone: good, Text: text}) }

func (r *request) takeNotices() {
	name := r.cookie(noticeCookie)
	if name == "" || r.Header.Get(liveHeader) != "" {
		return
	}
	r.setCookie(noticeCookie, "", -time.Second)
	for _, from := range []*keeper{r.console.users, r.console.strangers} {
		if left := from.get(name, func(k *kept) bool { return k.notices != nil }); left != nil {
			r.notices = append(left.notices, r.notices...)
		}
	}
}

// send answers with a page or, after a post, with the way to it.
func (r *request) send(page []byte) error {
	if r.Method == http.MethodPost {
		name := r.keeper().put(&kept{session: r.secret, status: r.status, page: page, once: r.once})
		return r.redirect(changed(r.here, r.query, shownParameter, name))
	}
	r.gin.Data(r.status, "text/html; charset=utf-8", page)
	return nil
}

// sentKept sends the page that a post has made, if the address names one that is still kept.
func (r *request) sentKept() bool {
	made := r.keeper().get(r.URL.Query().Get(shownParameter), func(k *kept) bool { return k.page != nil && k.session == r.secret })
	if made == nil || r.Method != http.MethodGet {
		return false
	}
	r.status = made.status
	return r.send(made.page) == nil
}

// keepTyped saves a form whose login has ended, but for its passwords and files.
func (r *request) keepTyped() error {
	for _, secret := range []string{"csrf", "old", "password", "again"} {
		r.form.Del(secret)
	}
	r.setCookie(typedCookie, r.keeper().put(&kept{user: r.form.Get("typist"), address: r.self(), typed: r.form, once: true}), keptFor)
	return nil
}

// takeTyped fills the page's controls with what was typed into them before the login.
func (r *request) takeTyped() {
	if r.Header.Get(liveHeader) != "" {
		return
	}
	form := r.console.strangers.get(r.cookie(typedCookie), func(k *kept) bool { return k.user == r.user.Who.User && k.address == r.self() })
	if form != nil {
		r.form, r.filledIn = form.typed, true
		r.notices = append(r.notices, notice{Tone: careful, Text: r.t("Your login had ended, so nothing was done. What you typed is below, but for files and passwords. Send it again.")})
	}
}
