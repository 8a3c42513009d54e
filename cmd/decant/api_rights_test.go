package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestEveryRouteKeepsToEveryRoleAndScope(t *testing.T) {
	u := newOperator(t, town)
	u.Write(files{"models/districts.sql": townModel})
	u.does("run")
	s := u.servesWhenReady()
	u.exits(exitFailed, "jobs", "run", "nothing")
	var document struct {
		Paths map[string]map[string]struct {
			Role string `json:"x-role"`
		}
	}
	if err := json.Unmarshal([]byte(u.clientOf(s, "--role sender").gets("/openapi.json").is(http.StatusOK).stdout), &document); err != nil || len(document.Paths) < 30 {
		t.Fatalf("the document has %d paths: %v", len(document.Paths), err)
	}
	// Each request is a valid one that changes nothing, so that only the rights decide.
	names := map[string]string{"kpis": "takings", "reports": "daily", "feeds": "sales", "dictionaries": "shops", "jobs": "nothing", "users": "nobody", "connections": "db", "branch": "x", "models": "districts", "schemas": "feed"}
	ids := map[string]string{"approvals": "9999", "batches": "2", "runs": "1", "tokens": "9999", "feeds": "0-0"}
	requests := map[string][2]string{
		"GET /rejects": {"?feed=sales"}, "GET /rejects/summary": {"?feed=sales"}, "GET /rejects/worksheet": {"?feed=sales&format=csv"}, "GET /batches": {"?feed=sales"},
		"GET /kpis/{name}": {"?by=district"}, "POST /batches/{id}/undo": {"?file=none"}, "POST /feeds/{name}/replay": {"", `{"class": "conflict"}`},
		"POST /feeds/{name}/rejects/{id}/fix": {"", `{"values": {}}`}, "POST /feeds/{name}/dismiss": {"", `{"class": "conflict"}`},
		"POST /feeds/{name}/worksheet": {"?format=csv", "x"}, "POST /feeds/{name}/restore": {"", `{"from": "2001-01-01", "to": "2001-01-01"}`},
		"POST /dictionaries/{name}/edits": {"", `{"edit": "set", "values": {"none": ""}}`}, "PUT /jobs/{name}/paused": {"", `{"paused": false}`},
		"PUT /users/{name}": {"", `{"roles": ["none"]}`}, "POST /tokens": {"", `{"roles": ["none"]}`}, "GET /file": {"?path=decant.yaml"},
		"POST /feeds/{name}/rebuild": {"", `{}`}, "POST /feeds/{name}/drop": {"", `{}`}, "POST /sql": {"", `{"query": "SELECT * FROM sales"}`},
		"POST /standard/versions": {"", `{}`}, "POST /standard/pull": {"", `{}`},
		"POST /feeds/{name}/files": {"?file=x.pdf", "x"},
		"GET /file/versions":       {"?path=decant.yaml"}, "PUT /file": {"?path=jobs/x.yaml", `{"text": "", "dry_run": true}`},
	}
	holds := map[string]string{"analyst": "analyst", "regulator": "regulator", "sender": "sender",
		"operator": "analyst regulator sender operator", "admin": "analyst regulator sender operator admin"}
	// A limited identity may call these, and no other route.
	openToAll := []string{"GET /approvals", "GET /approvals/{id}", "GET /approvals/{id}/file",
		"GET /kpis", "GET /reports", "GET /alerts", "GET /catalogue", "GET /status", "GET /days", "GET /quality", "GET /models", "GET /dictionaries", "GET /archive", "GET /users", "GET /tokens", "DELETE /tokens/{id}", "DELETE /users/{name}"}
	allowed := map[string][]string{"--feed orders": append([]string{"POST /models/test"}, openToAll...), "--scope district=西湖": append([]string{
		"GET /reports/{name}", "GET /kpis/{name}", "GET /kpis/{name}/tests", "GET /rejects", "GET /rejects/summary", "GET /rejects/worksheet", "GET /batches", "GET /batches/{id}",
		"GET /batches/{id}/rows", "GET /feeds/{name}/rows", "GET /dictionaries/{name}", "POST /feeds/{name}/replay", "POST /feeds/{name}/rejects/{id}/fix",
		"POST /feeds/{name}/dismiss", "POST /feeds/{name}/worksheet", "POST /feeds/{name}/records"}, openToAll...)}
	for _, role := range append(slices.Sorted(maps.Keys(holds)), "") {
		for _, limit := range []string{"", "--feed orders", "--scope district=西湖"} {
			c := client{s, "dct_unknown"}
			if role != "" {
				c = u.clientOf(s, "--role "+role+" "+limit)
			}
			for path, operations := range document.Paths {
				for method, operation := range operations {
					route, kind := strings.ToUpper(method)+" "+path, strings.Split(path, "/")[1]
					a := c.calls(strings.NewReplacer("{name}", names[kind], "{id}", ids[kind]).Replace(route)+requests[route][0], requests[route][1])
					may := slices.Contains(strings.Fields(holds[role]), operation.Role) && (limit == "" || slices.Contains(allowed[limit], route))
					may = may && (kind != "approvals" || method == "get") // nor a person's
					may = may && kind != "branch"                         // none of these is a branch's token
					if role == "" && a.status != http.StatusUnauthorized || role != "" && may == (a.status == http.StatusForbidden) || a.status >= 500 ||
						may && method == "get" && a.status != http.StatusOK && !strings.HasPrefix(path, "/approvals/") {
						t.Errorf("%s %s, %s: %d %s", role, limit, route, a.status, a.stdout)
					}
					a.hides("6222020000001234", "6222020000005678")
					if limit != "" && kind != "tokens" {
						a.hides("Secret", "7777", "nowhere")
					}
				}
			}
		}
	}
	client{serving: s}.sends(http.MethodGet, "/metrics", "").is(http.StatusUnauthorized)
	u.clientOf(s, "--role analyst").sends(http.MethodGet, "/metrics", "").is(http.StatusForbidden)
	u.clientOf(s, "--role operator").sends(http.MethodGet, "/metrics", "").says(`decant_rows_last_day{fate="rejected",feed="sales"} 4`, `route="/api/v1/kpis/:name"`)
}
