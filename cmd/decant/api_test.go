package main

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestAReportingToolReadsAKPIByItsAddress(t *testing.T) {
	t.Parallel()
	u, s := newTown(t)
	c := u.clientOf(s, "--role analyst")
	const byMonth = "/kpis/takings?by=district&grain=month&from=2024-01-01&to=2024-12-31"
	first := c.gets(byMonth)
	first.data().has("period district total", "2024-01-01 西湖 10.10", "2024-02-01 Secret 7777.00")
	if first.field("tests") != "passed" || !strings.HasSuffix(first.field("published_at"), "+08:00") || first.field("next") != "null" {
		t.Errorf("the answer is %s", first.stdout)
	}
	c.calls("GET "+byMonth, "", "If-None-Match", first.header.Get("ETag")).is(http.StatusNotModified)
	c.gets(byMonth+"&where=district=Secret&where=district=x,y&limit=1").data().has("total", "7777.00")
	cursor := c.gets(byMonth + "&limit=1").field("next")
	c.gets(byMonth+"&limit=1&cursor="+cursor).data().has("total", "7777.00")
	if file := c.gets(byMonth + "&format=csv"); !strings.HasPrefix(file.stdout, "\uFEFFperiod,district,金额") || file.header.Get("Decant-Tests") != "passed" {
		t.Errorf("the CSV is %q, with %v", file.stdout, file.header)
	}
	basic, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.url, nil)
	basic.SetBasicAuth("excel", c.token)
	c.calls("GET /kpis", "", "Authorization", basic.Header.Get("Authorization")).data().has("name", "overall", "takings")

	u.Write(files{"inbox/2.csv": "id,day,shop,card,amount\n9,2024-01-09,a,,1\n"})
	u.does("run", "sales")
	c.calls("GET "+byMonth, "", "If-None-Match", first.header.Get("ETag")).data().has("total", "11.10", "7777.00")
	for query, parameter := range map[string]string{
		"by=distrct": "by", "measures=1%3BDROP": "measures", "grain=decade": "grain", "from=soon": "from", "period=lately": "period", "where=shop": "where",
		"compare=yoy": "compare", "top=many": "top", "grian=day": "grian", "format=pdf": "format", "cursor=" + cursor: "cursor",
	} {
		if a := c.gets("/kpis/takings?" + query).is(http.StatusBadRequest); a.field("parameter") != parameter || a.header.Get("Content-Type") != "application/problem+json" {
			t.Errorf("%s: %s as %s", query, a.stdout, a.header.Get("Content-Type"))
		}
	}
	c.gets("/kpis/taking").is(http.StatusNotFound).says("takings")
	for path, code := range map[string]string{
		"/kpis/taking": "name.unknown", "/kpis/takings?by=distrct": "name.unknown", "/kpis/takings?top=many": "request.invalid",
		"/nowhere": "request.route_unknown", "/users": "access.role_needed",
	} {
		if a := c.gets(path); a.field("code") != code {
			t.Errorf("%s: %s, want the code %s", path, a.stdout, code)
		}
	}

	district := u.clientOf(s, "--role analyst --scope district=西湖")
	district.gets("/kpis").data().has("name", "takings")
	district.gets("/kpis/takings").data().has("total", "11.10")
	district.gets("/kpis/takings?by=shop&where=district=Secret").data().has("total")
	district.gets("/kpis/overall").is(http.StatusForbidden)

	u.Write(files{"decant.yaml": "timezone: Asia/Shanghai\napi: {rate: 1, timeout: 1ns}"})
	s.logs("are served now")
	eventually(t, "the query times out", func() bool { return u.clientOf(s, "--role analyst").gets(byMonth).status == http.StatusGatewayTimeout })
	eventually(t, "the rate is limited", func() bool { return c.gets("/kpis").status == http.StatusTooManyRequests })
}

func TestARegulatorSearchesAndAnOperatorMends(t *testing.T) {
	t.Parallel()
	u, s := newTown(t)
	all, district := u.clientOf(s, "--role regulator --name all"), u.clientOf(s, "--role regulator --scope district=西湖")
	for query, lines := range map[string][]string{
		"": {"4", "5", "6", "7"}, "class=unmatched": {"6"}, "rule=type&source=1.csv": {"4", "5", "7"}, "from=2024-01-03&to=2024-02-04": {"5", "6"},
		"loaded_to=2020-01-01": nil, "where=district=Secret&where=shop=b": {"5"}, "where=card=622202******5678&where=id=3": {"4"}, "where=card=6222020000005678": nil,
		"where=" + url.QueryEscape(`amount=<b>'; DROP"</b>`): {"7"},
	} {
		all.gets("/rejects?"+query).data().has("line", lines...)
	}
	var paged []string
	for cursor := ""; cursor != "null"; {
		page := all.gets("/rejects?limit=3&cursor=" + cursor)
		paged, cursor = append(paged, strings.Join(page.data().rows("line"), " ")), page.field("next")
	}
	if fmt.Sprintf("%q", paged) != `["4 5 6" "7"]` {
		t.Errorf("the pages are %q", paged)
	}
	district.gets("/rejects").data().has("line values.card", "4 622202******5678", "7 622202******5678")
	district.gets("/rejects/summary").data().has("day column rule rows", "2024-01-02 amount type 1", "2024-02-05 amount type 1")
	district.gets("/batches?feed=sales").data().has("read loaded rejected", "3 1 2")
	all.gets("/batches?feed=sales&format=csv").says("2,sales,published,6,2,0,0,0,4")
	district.gets("/rejects?feed=sales&format=csv").says(",'=1+1,西湖").hides("Secret")
	if rows := keepsAsText(t, district.gets("/rejects?feed=sales&format=xlsx").stdout, "=1+1"); len(rows) != 3 || rows[1][16] != "=1+1" {
		t.Errorf("the workbook has %q", rows)
	}
	u.clientOf(s, "--role admin").gets("/rejects?unmask=true").is(http.StatusForbidden)
	u.clientOf(s, "--role regulator --unmask --name clear").gets("/rejects?unmask=true&where=id=3").data().has("values.card", "6222020000005678")

	local, ids := u.clientOf(s, "--role operator --scope district=西湖 --name local"), all.gets("/rejects").data().rows("id")
	local.calls("POST /feeds/sales/rejects/"+ids[1]+"/fix", `{"values": {"amount": "1"}}`).is(http.StatusBadRequest)
	for _, values := range []string{`"amount": "2", "shop": "b"`, `"shop": "b"`} {
		local.calls("POST /feeds/sales/rejects/"+ids[0]+"/fix", `{"values": {`+values+`}}`).is(http.StatusBadRequest).says("outside your scope")
	}
	local.calls("POST /feeds/sales/rejects/"+ids[0]+"/fix", `{"values": {"amount": "2"}}`).data().has("status loaded actor", "published 1 token local")
	sheet := local.gets("/rejects/worksheet?feed=sales&format=csv").stdout
	local.calls("POST /feeds/sales/worksheet?format=csv", sheet+strings.Repeat("\n", 64<<20)).is(http.StatusRequestEntityTooLarge).says("64 MiB")
	local.calls("POST /feeds/sales/worksheet?format=csv", "").is(http.StatusConflict).says("the file is empty")
	local.calls("POST /feeds/sales/worksheet?format=csv", strings.Replace(sheet, `,"<b>'; DROP""</b>",`, ",3,", 1)).data().has("loaded", "1")
	local.calls("POST /feeds/sales/dismiss", `{"class": "unmatched"}`).data().has("id")
	u.sees("SELECT card, amount FROM sales WHERE id IN (3, 6) ORDER BY id", "card amount", "622202******5678 2.00", "622202******5678 3.00")

	u.does("audit", "--last", "0").hides("6222020000005678").says("export rejects", "fix reject", "token create")
	u.does("audit", "--actor", "token clear").has("action", "view rejects unmasked")
	_, stores := u.Open()
	ledger := stores.Control.Handle()
	defer func() { _ = ledger.Close() }()
	for _, statement := range []string{"DELETE FROM audit", "UPDATE audit SET actor = ''", "TRUNCATE audit"} {
		if _, err := ledger.ExecContext(t.Context(), statement); err == nil {
			t.Errorf("%s was let through", statement)
		}
	}

	t.Log("after a purge")
	u.rewrites("UPDATE batches SET started_at = '2024-03-01' WHERE id <= 2")
	u.does("archive", "run")
	for query, want := range map[string]string{"from=2024-01-01": "2024-03-01", "loaded_from=2024-04-01": "null", "feed=orders": "null"} {
		if got := all.gets("/rejects?" + query).field("purged_before"); !strings.HasPrefix(got, want) {
			t.Errorf("%s: purged before %s, want %s", query, got, want)
		}
	}
}

func TestAnAdminKeepsUsersTokensAndFiles(t *testing.T) {
	t.Parallel()
	u, s := newTown(t)
	admin, local := u.clientOf(s, "--role admin"), u.clientOf(s, "--role admin --scope district=西湖")
	admin.calls("PUT /users/li", `{"roles": ["analyst"], "password": "short"}`).is(http.StatusBadRequest).hides("short")
	local.calls("PUT /users/li", `{"roles": ["analyst"], "password": "long enough"}`).is(http.StatusForbidden)
	local.calls("PUT /users/li", `{"roles": ["analyst", "regulator"], "scope": {"district": ["西湖"]}, "password": "long enough"}`).is(http.StatusOK)
	u.exits(exitUsage, "token", "create", "--role", "operator", "--user", "li")
	own := u.clientOf(s, "--role analyst --user li")
	own.gets("/kpis/takings").data().has("total", "10.10")
	u.does("user", "change", "li", "--disabled")
	own.gets("/kpis").is(http.StatusUnauthorized)
	made := admin.calls("POST /tokens", `{"roles": ["sender"], "scope": {"id": ["1"]}}`).is(http.StatusOK)
	s.posts(http.StatusForbidden, made.field("token"), sale(1)+sale(2))
	s.posts(http.StatusAccepted, made.field("token"), sale(1))
	admin.calls("DELETE /tokens/"+made.field("id"), "").is(http.StatusNoContent)
	s.posts(http.StatusUnauthorized, made.field("token"), sale(1))

	const file = "/file?path=kpis/overall.yaml"
	version := admin.gets(file).field("version")
	change := func(text string) string { return fmt.Sprintf(`{"version": %q, "text": %q}`, version, text) }
	admin.calls("PUT "+file, change("feed: sales\nmeasures: [{name: n, sum: amont}]")).is(http.StatusUnprocessableEntity).says("kpis/overall.yaml:2", "amount")
	admin.calls("PUT "+file, change("feed: sales\nmeasures: [{name: n, count: '*'}]")).is(http.StatusOK)
	admin.calls("PUT "+file, change("feed: sales\nmeasures: [{name: m, count: '*'}]")).is(http.StatusConflict)
	admin.calls("PUT /file?path=feeds/../../x.yaml", change("")).is(http.StatusBadRequest)
	eventually(t, "the new KPI is served", func() bool { return admin.gets("/kpis/overall").field("data.0.n") == "2" })
	if versions := admin.gets("/file/versions?path=kpis/overall.yaml").data().rows("text"); len(versions) != 2 || versions[1] != town["kpis/overall.yaml"] {
		t.Errorf("the versions are %q", versions)
	}

	run := admin.calls("POST /jobs/nothing/runs", "").is(http.StatusOK).field("id")
	eventually(t, "the queued run has ended", func() bool { return admin.gets("/runs/"+run).field("status") == "failed" })
	admin.gets("/status?limit=1").data().has("state name", "failing nothing")
}

func TestTheTrailKeepsNoTermThatMayBeAMaskedValue(t *testing.T) {
	t.Parallel()
	u, s := newTown(t)
	admin := u.clientOf(s, "--role admin")
	for _, query := range []string{"where=shop=6222020000005678", "where=card=5678", "source=6222020000005678", "id=6222020000005678", "where=shop=b"} {
		admin.gets("/rejects?" + query).is(http.StatusOK)
	}
	admin.gets("/kpis/takings?format=csv&where=district=6222020000005678").is(http.StatusOK)
	u.does("audit").says("shop=***", "card=***", "district=***", "shop=b").hides("=5678", "6222020000005678")
}
