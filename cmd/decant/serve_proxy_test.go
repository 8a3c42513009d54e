package main

import (
	"net/http"
	"testing"

	"github.com/decant-etl/decant/internal/testenv"
)

// Logins are throttled by the address that the audit trail has.
func TestOnlyANamedProxyGivesItsClientsAddress(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": "source: {files: a.csv}\ncolumns: [{name: id, type: int}]"})
	u.exits(exitUsage, "serve", "--proxy", "gateway").says("gateway")
	for _, c := range []struct{ user, proxy, want string }{{"li", "127.0.0.1", "198.51.100.1"}, {"wang", "192.0.2.0/24", "127.0.0.1"}, {"zhao", "", "127.0.0.1"}} {
		u.addsUser(c.user + " --role analyst")
		s := u.servesOn(testenv.Addresses(t), "--proxy="+c.proxy)
		eventually(t, "the server is ready", func() bool { return client{serving: s}.sends(http.MethodGet, "/readyz", "").status == http.StatusOK })
		s.visitor().sends(http.MethodPost, "/login", "password=wrong&name="+c.user, "Content-Type", "application/x-www-form-urlencoded", "X-Forwarded-For", "203.0.113.9, 198.51.100.1")
		s.stop()
		u.does("audit", "--actor", c.user).has("address", c.want)
	}
}
