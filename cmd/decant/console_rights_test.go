package main

import (
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/serve"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
)

// How far a limited user gets with a route.
const (
	anyLimit  = ""
	ownRows   = "with a scope, but not with other feeds"
	unlimited = "only without a limit"
)

// consoleRoutes has who may use each route, and a request that changes nothing, so that only the rights decide.
var consoleRoutes = map[string]struct{ role, reach, query, form string }{
	"GET /": {}, "GET /console.js": {}, "GET /reference": {}, "GET /account": {},
	"POST /account/password": {form: "password a again b"}, "POST /account/issue": {form: "roles none"}, "POST /account/revoke": {form: "id 999"},

	"GET /kpis": {role: "analyst"}, "GET /kpis/:name": {"analyst", ownRows, "?by=district&grain=month&compare=pop", ""},
	"GET /reports": {role: "analyst"}, "GET /reports/:name": {"analyst", ownRows, "", ""},
	"GET /alerts":    {role: "analyst"},
	"GET /catalogue": {role: "analyst"}, "GET /catalogue/feeds/:name": {role: "analyst"}, "GET /catalogue/kpis/:name": {role: "analyst"},

	"GET /batches": {role: "regulator"}, "GET /batches/:id": {"regulator", ownRows, "", ""}, "GET /rejects": {role: "regulator"},
	"GET /rejects/:feed/:id": {"regulator", ownRows, "", ""}, "GET /worksheet": {"regulator", ownRows, "?feed=sales&format=csv", ""},

	"POST /mend": {"operator", unlimited, "", "feed shops"},
	"POST /load": {"operator", unlimited, "", "feed sales"}, "GET /batches/:id/rows": {"operator", ownRows, "?fate=read", ""},
	"POST /batches/:id/undo": {"operator", unlimited, "", "input none"}, "POST /batches/:id/release": {"operator", unlimited, "", ""},
	"POST /batches/:id/discard": {"operator", unlimited, "", ""}, "POST /rejects/replay": {"operator", ownRows, "", "picked sales/0-0"},
	"POST /rejects/dismiss": {"operator", ownRows, "", "picked sales/0-0"}, "POST /rejects/upload": {"operator", ownRows, "", "feed sales file x.pdf"},
	"POST /rejects/replay-all": {"operator", ownRows, "", "feed shops"}, "POST /rejects/:feed/:id/fix": {"operator", ownRows, "", ""},
	"POST /rejects/:feed/:id/dismiss": {"operator", ownRows, "", ""},
	"GET /jobs":                       {"operator", unlimited, "", ""}, "GET /jobs/:name": {"operator", unlimited, "", ""}, "GET /runs/:id": {"operator", unlimited, "", ""},
	"POST /jobs/:name/run": {"operator", unlimited, "", ""}, "POST /jobs/:name/pause": {"operator", unlimited, "", ""},
	"POST /runs/:id/resume": {"operator", unlimited, "", ""}, "POST /runs/:id/cancel": {"operator", unlimited, "", ""},
	"GET /models": {role: "operator"}, "POST /models/build": {"operator", unlimited, "", "model districts"}, "POST /build": {"operator", unlimited, "", "model districts"},
	"POST /models/test": {"operator", unlimited, "", "model districts"}, "GET /sql": {"operator", unlimited, "", ""}, "POST /sql/run": {"operator", unlimited, "", "text SELECT*FROM(sales)"},
	"GET /upload": {role: "operator", query: "?feed=sales"}, "POST /upload/send": {"operator", unlimited, "?feed=sales", "file x.pdf"},
	"POST /batches/:id/reload": {"operator", unlimited, "", ""}, "GET /rows/:name": {"operator", ownRows, "", ""}, "POST /users/remove": {role: "admin", form: "name me"},
	"GET /approvals": {role: "operator"}, "GET /approvals/:id": {role: "operator"}, "POST /approvals/:id/approve": {role: "operator"}, "POST /approvals/:id/decline": {role: "operator"},
	"GET /days": {role: "regulator"}, "POST /days/load": {"operator", unlimited, "", "of sales day none"},
	"GET /quality":      {role: "regulator"},
	"GET /dictionaries": {role: "operator"}, "GET /dictionaries/:name": {"operator", ownRows, "", ""}, "GET /dictionaries/:name/history": {"operator", unlimited, "", ""},
	"POST /dictionaries/:name/edit": {"operator", unlimited, "", "edit none"}, "GET /archive": {role: "operator"}, "POST /archive/restore": {"operator", unlimited, "", "feed sales"},

	"GET /users": {role: "admin"}, "POST /users/save": {role: "admin", form: "name me"}, "GET /tokens": {role: "admin"},
	"POST /tokens/issue": {"admin", unlimited, "", "roles none"}, "POST /tokens/revoke": {role: "admin", form: "id 999"}, "GET /audit": {"admin", unlimited, "", ""},
	"GET /connections": {"admin", unlimited, "", ""}, "POST /connections/test": {"admin", unlimited, "", "connection db"}, "POST /connections/add": {"admin", unlimited, "", "name db"},
	"GET /standard": {"operator", unlimited, "", ""}, "POST /standard/publish": {"admin", unlimited, "", ""}, "POST /standard/pull": {"admin", unlimited, "", ""},
	"GET /files/schema": {"admin", unlimited, "?kind=feed", ""},

	"GET /plan": {"admin", unlimited, "", ""}, "POST /plan/rebuild": {"admin", unlimited, "", "feed sales"}, "POST /plan/drop": {"admin", unlimited, "", "name sales"},
	"POST /sql/model": {"admin", unlimited, "", "name sales"}, "GET /model-editor": {"admin", unlimited, "?name=districts", ""},
	"POST /model-editor/check": {"admin", unlimited, "?name=x", ""}, "POST /model-editor/preview": {"admin", unlimited, "?name=x", ""},
	"POST /model-editor/save": {"admin", unlimited, "?name=x", "version old"}, "POST /model-editor/remove": {"admin", unlimited, "?name=x", "version old"},
	"GET /files": {"admin", unlimited, "", ""}, "GET /editor": {"admin", unlimited, "?path=feeds/sales.yaml", ""},
	"POST /editor/check": {"admin", unlimited, "?path=jobs/x.yaml", ""}, "POST /editor/step": {"admin", unlimited, "?path=jobs/x.yaml", ""},
	"POST /editor/sample": {"admin", unlimited, "?path=feeds/x.yaml", "file x.csv"}, "POST /editor/match": {"admin", unlimited, "?path=feeds/x.yaml", "file x.csv"},
	"POST /editor/save": {"admin", unlimited, "?path=jobs/x.yaml", "version old"}, "POST /editor/remove": {"admin", unlimited, "?path=jobs/x.yaml", "version old"},
}

func TestEveryConsoleRouteKeepsToEveryRoleAndScope(t *testing.T) {
	t.Parallel()
	u, s := newMarkedTown(t)
	u.exits(exitFailed, "jobs", "run", "nothing")
	// The reject is closed, so that no one's request changes what the next one finds.
	reject := u.does("rejects", "list", "sales").rows("id")[0]
	u.clientOf(s, "--role operator").calls("POST /feeds/sales/dismiss", `{"ids": ["`+reject+`"]}`).is(http.StatusOK)
	fill := strings.NewReplacer("kpis/:name", "kpis/takings", "reports/:name", "reports/daily", "feeds/:name", "feeds/sales", "rows/:name", "rows/sales", "jobs/:name", "jobs/nothing", "dictionaries/:name", "dictionaries/shops",
		"batches/:id", "batches/3", "runs/:id", "runs/1", ":feed/:id", "sales/"+reject)
	var routes []string
	router, _ := api.New(serve.New(stores.Addresses{}, slog.Default())).(*gin.Engine)
	for _, route := range router.Routes() {
		if !strings.HasPrefix(route.Path, "/api/") && !slices.Contains([]string{"/healthz", "/readyz", "/metrics", "/login", "/login/oidc", "/login/oidc/callback", "/logout", "/console.css"}, route.Path) {
			routes = append(routes, route.Method+" "+route.Path)
		}
	}
	if len(routes) != len(consoleRoutes) {
		t.Fatalf("%d routes are listed, of %q", len(consoleRoutes), routes)
	}
	walk := func(v *visitor, judge func(route string, page answer)) {
		for _, route := range routes {
			request, known := consoleRoutes[route]
			method, path, _ := strings.Cut(fill.Replace(route)+request.query, " ")
			if !known {
				t.Fatalf("%s is not listed", route)
			} else if method == http.MethodGet {
				judge(route, v.opens(path))
			} else {
				judge(route, v.posts(path, strings.Fields(request.form)...))
			}
		}
	}
	walk(s.visitor(), func(route string, page answer) {
		if !strings.HasPrefix(page.at, "/login") {
			t.Errorf("%s is open: %d", route, page.status)
		}
	})
	me := u.logsIn(s, "me", "--role admin")
	forger := &visitor{s, me.Client, "forged"}
	walk(forger, func(route string, page answer) {
		if strings.HasPrefix(route, http.MethodPost) && page.status != http.StatusForbidden {
			t.Errorf("%s takes a forged form: %d", route, page.status)
		}
	})

	_, opened := u.Open()
	user, err := opened.Control.User(t.Context(), "me")
	must(t, err)
	for role, holds := range map[string]string{"analyst": "analyst", "regulator": "regulator", "sender": "", "operator": "analyst regulator operator", "admin": "analyst regulator operator admin"} {
		for _, limit := range []control.Rights{{}, {Feeds: []string{"orders"}}, {Scope: map[string][]string{"district": {"西湖"}}}} {
			limit.Roles = []string{role}
			user.Rights = limit
			must(t, opened.Control.UpdateUser(t.Context(), user, access.Revoked))
			walk(me, func(route string, page answer) {
				need, limited := consoleRoutes[route], limit.Feeds != nil || limit.Scope != nil
				may := strings.Contains(holds, need.role) && (!limited || need.reach == anyLimit || need.reach == ownRows && limit.Scope != nil)
				shown := http.StatusOK
				if limit.Feeds != nil && strings.HasPrefix(route, "GET /catalogue/") || route == "GET /approvals/:id" {
					shown = http.StatusNotFound
				}
				if may == (page.status == http.StatusForbidden) || page.status >= 500 || strings.HasPrefix(page.at, "/login") ||
					may && strings.HasPrefix(route, "GET") && page.status != shown {
					t.Errorf("%v, %s: %d", user.Rights, route, page.status)
				}
				page.hides("6222020000005678")
				if limited {
					page.hides("Secret", "7,777", "7777x", "7777.00", "nowhere")
				}
			})
		}
	}
}

func TestTheConsolesLoginKeepsOthersOut(t *testing.T) {
	t.Parallel()
	u, s := newTown(t)
	password, v := u.addsUser("li --role analyst"), s.visitor()
	v.opens("/console.css").is(http.StatusOK)
	login := v.sends(http.MethodGet, "/kpis/takings?by=shop", "", "Accept-Language", "zh-CN,zh;q=0.9")
	login.says("用户名")
	v.posts(login.at, "name", "li", "password", "wrong").is(http.StatusUnauthorized).says("The name or the password is wrong.")
	form := url.Values{"name": {"li"}, "password": {password}}.Encode()
	logIn := func(path string, headers ...string) answer {
		return v.sends(http.MethodPost, path, form, append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
	}
	logIn("/login", "Origin", "https://elsewhere.example").is(http.StatusForbidden)
	v.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	behindTLS := logIn("/login?next=//elsewhere.example", "X-Forwarded-Proto", "https").is(http.StatusSeeOther).header
	if behindTLS.Get("Location") != "/" || !strings.HasSuffix(behindTLS.Get("Set-Cookie"), "; HttpOnly; Secure; SameSite=Lax") {
		t.Errorf("the login answers with %v", behindTLS)
	}
	v.CheckRedirect = nil
	page := logIn(login.at)
	v.csrf = page.finds(`name="csrf" value="(\w+)"`)
	if page.at != "/kpis/takings?by=shop" {
		t.Errorf("the login leads to %s", page.at)
	}
	v.opens("/api/v1/kpis").is(http.StatusUnauthorized)

	own := client{s, v.posts("/account/issue", "roles", "analyst", "name", "excel").finds(`id="issued" value="(\w+)"`)}
	own.gets(strings.TrimPrefix(page.finds(`id="address" value="([^"]+)"`), s.url+"/api/v1")).data().has("shop total", "a 10.10", "b 7777.00")
	v.posts("/account/revoke", "id", v.opens("/account").finds(`name="id" value="(\d+)"`)).says("The token is revoked.")
	own.gets("/kpis").is(http.StatusUnauthorized)

	v.posts("/account/password", "old", password, "password", "a new password", "again", "a new password").says("Your password is changed.")
	v.opens("/kpis").says("User name")
	v.csrf = v.posts("/login", "name", "li", "password", "a new password").finds(`name="csrf" value="(\w+)"`)
	root, _ := url.Parse(s.url)
	session := v.Jar.Cookies(root)
	v.posts("/logout")
	v.Jar.SetCookies(root, session)
	v.opens("/kpis").says("User name")
}
