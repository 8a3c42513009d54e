package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// town has two districts, and a row of each fate in both. Its texts are markup, quotes and formulas.
var town = files{
	"decant.yaml": "timezone: Asia/Shanghai\nconnections: {db: {url: 'sqlite:none.db'}}\napi: {rate: 10000}",
	"dictionaries/shops.yaml": "columns: [{name: shop, type: string}, {name: district, type: string}]\nkey: shop\n" +
		"rows: [{shop: a, district: 西湖}, {shop: b, district: Secret}]",
	"feeds/sales.yaml": `source: {files: inbox/*.csv}
columns:
  - {name: id, type: int}
  - {name: day, type: date}
  - {name: shop, type: string}
  - {name: card, type: string, mask: card}
  - {name: amount, type: decimal, scale: 2}
key: id
time: day
max_rejects: 100%
lookups: [{dictionary: shops, match: {shop: shop}, take: [district]}]`,
	"feeds/orders.yaml": pushed,
	"kpis/takings.yaml": "feed: sales\ndimensions: [district, shop]\nmeasures: [{name: total, sum: amount, label: 金额}]",
	"kpis/overall.yaml": "feed: sales\nmeasures: [{name: total, sum: amount}]",
	"jobs/nothing.yaml": "steps: [{check: SELECT false}]",
	"inbox/1.csv": `id,day,shop,card,amount
1,2024-01-01,a,6222020000001234,10.10
2,2024-02-01,b,6222020000001234,7777
3,2024-01-02,a,6222020000005678,=1+1
4,2024-01-03,b,6222020000005678,7777x
5,2024-02-04,nowhere,6222020000005678,7777
6,2024-02-05,a,6222020000005678,"<b>'; DROP""</b>"
`,
}

// client calls the API with one token.
type client struct {
	*serving
	token string
}

func (u *operator) clientOf(s *serving, flags string) client {
	u.t.Helper()
	return client{s, u.does(append([]string{"token", "create"}, strings.Fields(flags)...)...).rows("token")[0]}
}

func newTown(t *testing.T) (*operator, *serving) {
	u := newOperator(t, town)
	u.does("run")
	return u, u.servesWhenReady()
}

func (u *operator) servesWhenReady() *serving {
	s := u.serves()
	eventually(u.t, "the server is ready", func() bool { return client{serving: s}.calls("GET /../../readyz", "").status == http.StatusOK })
	return s
}

type answer struct {
	outcome
	header http.Header
}

// calls sends "METHOD /path" with a body. Headers are pairs of name and value.
func (c client) calls(route, body string, headers ...string) answer {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+strings.Replace("/api/v1"+path, "/api/v1/../..", "", 1), strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return answer{outcome{t: c.t, args: []string{route}, status: response.StatusCode, stdout: string(text)}, response.Header}
}

func (a answer) is(status int) answer {
	if a.t.Helper(); a.status != status {
		a.t.Fatalf("%s: %d %s, want %d", a.args, a.status, a.stdout, status)
	}
	return a
}

func (a answer) field(path string) string { return follow([]byte(a.stdout), strings.Split(path, ".")) }

// data is the list of an answer that has succeeded.
func (a answer) data() outcome {
	a.t.Helper()
	a.stdout = a.is(http.StatusOK).field("data")
	return a.outcome
}

func (c client) gets(path string) answer { return c.calls("GET "+path, "") }

func TestEveryRouteKeepsToEveryRoleAndScope(t *testing.T) {
	u, s := newTown(t)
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
	names := map[string]string{"kpis": "takings", "feeds": "sales", "dictionaries": "shops", "jobs": "nothing", "users": "nobody", "connections": "db", "branch": "x"}
	ids := map[string]string{"batches": "2", "runs": "1", "tokens": "9999", "feeds": "0-0"}
	requests := map[string][2]string{
		"GET /rejects": {"?feed=sales"}, "GET /rejects/summary": {"?feed=sales"}, "GET /rejects/worksheet": {"?feed=sales&format=csv"}, "GET /batches": {"?feed=sales"},
		"GET /kpis/{name}": {"?by=district"}, "POST /batches/{id}/undo": {"?file=none"}, "POST /feeds/{name}/replay": {"", `{"class": "conflict"}`},
		"POST /feeds/{name}/rejects/{id}/fix": {"", `{"values": {}}`}, "POST /feeds/{name}/dismiss": {"", `{"class": "conflict"}`},
		"POST /feeds/{name}/worksheet": {"?format=csv", "x"}, "POST /feeds/{name}/restore": {"", `{"from": "2001-01-01", "to": "2001-01-01"}`},
		"POST /dictionaries/{name}/edits": {"", `{"edit": "set", "values": {"none": ""}}`}, "PUT /jobs/{name}/paused": {"", `{"paused": false}`},
		"PUT /users/{name}": {"", `{"roles": ["none"]}`}, "POST /tokens": {"", `{"roles": ["none"]}`}, "GET /file": {"?path=decant.yaml"},
		"GET /file/versions": {"?path=decant.yaml"}, "PUT /file": {"?path=jobs/x.yaml", `{"text": "", "dry_run": true}`},
	}
	holds := map[string]string{"analyst": "analyst", "regulator": "regulator", "sender": "sender",
		"operator": "analyst regulator sender operator", "admin": "analyst regulator sender operator admin"}
	// A limited identity may call these, and no other route.
	anyLimit := []string{"GET /kpis", "GET /catalogue", "GET /status", "GET /dictionaries", "GET /archive", "GET /users", "GET /tokens", "DELETE /tokens/{id}"}
	allowed := map[string][]string{"--feed orders": anyLimit, "--scope district=西湖": append([]string{
		"GET /kpis/{name}", "GET /kpis/{name}/tests", "GET /rejects", "GET /rejects/summary", "GET /rejects/worksheet", "GET /batches", "GET /batches/{id}",
		"GET /batches/{id}/rows", "GET /dictionaries/{name}", "POST /feeds/{name}/replay", "POST /feeds/{name}/rejects/{id}/fix",
		"POST /feeds/{name}/dismiss", "POST /feeds/{name}/worksheet", "POST /feeds/{name}/records"}, anyLimit...)}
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
					may = may && kind != "branch" // none of these is a branch's token
					if role == "" && a.status != http.StatusUnauthorized || role != "" && may == (a.status == http.StatusForbidden) || a.status >= 500 ||
						may && method == "get" && a.status != http.StatusOK {
						t.Errorf("%s %s, %s: %d %s", role, limit, route, a.status, a.stdout)
					}
					if a.hides("6222020000001234", "6222020000005678"); limit != "" && kind != "tokens" {
						a.hides("Secret", "7777", "nowhere")
					}
				}
			}
		}
	}
	client{serving: s}.gets("/../../metrics").is(http.StatusUnauthorized)
	u.clientOf(s, "--role analyst").gets("/../../metrics").is(http.StatusForbidden)
	u.clientOf(s, "--role operator").gets("/../../metrics").says(`decant_rows_last_day{fate="rejected",feed="sales"} 4`, `route="/api/v1/kpis/:name"`)
}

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
	book, err := excelize.OpenReader(strings.NewReader(district.gets("/rejects?feed=sales&format=xlsx").stdout))
	if err != nil {
		t.Fatal(err)
	}
	if formula, _ := book.GetCellFormula("Sheet1", "Q2"); formula != "" {
		t.Errorf("a value became the formula %s", formula)
	} else if rows, _ := book.GetRows("Sheet1"); len(rows) != 3 || rows[1][16] != "=1+1" {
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
	if _, err := ledger.ExecContext(t.Context(), "UPDATE batches SET started_at = '2024-03-01' WHERE id <= 2"); err != nil {
		t.Fatal(err)
	}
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

func TestEachKPIHasAViewThatFollowsItsFeed(t *testing.T) {
	t.Parallel()
	u := newOperator(t, town)
	u.Write(files{"kpis/takings.yaml": `feed: sales
where: amount > 0
dimensions: [district]
measures: [{name: amount, sum: amount}, {name: mean, avg: amount}, {name: cards, distinct: card}, {name: big, count: "*", where: amount > 100}]`})
	u.does("run")
	const query, columns = "SELECT * FROM kpi_takings ORDER BY period", "period district _rows amount mean__sum mean__count big cards"
	u.sees(query, columns, "2024-01-01 西湖 1 10.10 10.10 1 0 absent", "2024-02-01 Secret 1 7777.00 7777.00 1 1 absent")
	u.does("undo", "2")
	u.sees(query, columns)
	u.Remove("kpis/takings.yaml")
	u.does("run")
	u.exits(exitFailed, "sql", query).says("Unknown table")
}
