package console

import (
	"net/http"
	"time"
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
