package main

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/feed/feedtx"
)

// desk has a model over a feed and a dictionary, and one over that. The second one's name is also a word of a route.
var desk = files{
	"decant.yaml":             "api: {rate: 10000}",
	"dictionaries/tills.yaml": "columns: [{name: till, type: string}, {name: org, type: string}]\nkey: till\nrows: [[a, north], [b, Secret]]",
	"feeds/payments.yaml": "source: {files: inbox/*.csv}\nkey: id\ntime: day\n" +
		"columns: [{name: id, type: int}, {name: day, type: date}, {name: till, type: string}, {name: card, type: string, mask: card}, {name: amount, type: int, from: sum}]",
	"models/daily.sql": "SELECT p.day AS day, t.org AS org, sum(p.amount) AS total\nFROM payments AS p JOIN tills AS t ON p.till = t.till\nGROUP BY day, org",
	"models/daily.yaml": "description: Takings by day\ntime: day\nkey: [day, org]\nincremental: {payments: 0d}\nrules: [{name: positive, check: total > 0}]\n" +
		"columns: [{name: total, label: Takings, description: Before refunds}]",
	"models/test.sql":  "SELECT org, max(total) AS best FROM daily GROUP BY org",
	"kpis/cash.yaml":   "feed: daily\ndimensions: [org]\nmeasures: [{name: amount, sum: total}]",
	"jobs/report.yaml": "steps: [{export: {kpi: cash, out: cash.csv}}]",
	"inbox/1.csv":      "id,day,till,card,sum\n1,2024-03-01,a,6222020000001234,10\n2,2024-03-01,b,,20\n",
}

// breaksDaily has a row that holds the model's build, which keeps it stale also while a server runs.
var breaksDaily = files{"inbox/2.csv": "id,day,till,card,sum\n3,2024-03-02,b,,-7777\n4,2024-03-02,a,,5\n"}

func TestAStaleModelShowsInEachAnswerAndNamesNothingOutOfReach(t *testing.T) {
	t.Parallel()
	u := newOperator(t, desk)
	u.does("run")
	u.does("kpi", "query", "cash").hides("stale")
	s := u.servesWhenReady()
	c, v := u.clientOf(s, "--role admin"), u.logsIn(s, "me", "--role operator")
	tags := map[string]string{}
	// answers demands of each format that no client's earlier copy passes for the present one.
	answers := func(stale string) {
		t.Helper()
		for _, format := range []string{"json", "csv"} {
			a := c.calls("GET /kpis/cash?to=2024-03-01&format="+format, "", "If-None-Match", tags[format]).is(http.StatusOK)
			if tags[format] = a.header.Get("ETag"); a.header.Get("Decant-Stale") != stale || format == "json" && a.field("stale") != stale {
				t.Errorf("%s: want stale %s: %v %s", format, stale, a.header, a.stdout)
			}
		}
	}
	answers("false")
	c.gets("/models").data().has("name inputs stale", `daily ["payments","tills"] false`, `test ["daily"] false`)
	c.sends(http.MethodGet, "/metrics", "").says(`decant_last_success_timestamp_seconds{kind="model",name="daily"}`)

	u.Write(breaksDaily)
	u.does("run", "payments")
	held := c.calls("POST /models/daily/build", "").data().has("status rejected", "held 1").rows("id")[0]
	const remark = "is stale: payments has changed on 2024-03-02"
	answers("true")
	c.gets("/kpis/cash").says(remark)
	v.opens("/kpis/cash").says(remark)
	v.opens("/").says(remark, ">Build<").hides("Stale rows")
	u.does("kpi", "query", "cash").has("amount", "30").says(remark)
	u.exits(exitFailed, "jobs", "run", "report").says("payments has changed on 2024-03-02")
	c.calls("POST /sql", `{"query": "SELECT * FROM daily"}`).says(remark)
	c.calls("POST /models/test/test", "").data().has("model passed", "test true")
	c.calls("POST /models/test", "").data().has("model passed", "daily false", "test true").says("7777")
	c.sends(http.MethodGet, "/metrics", "").says(`decant_findings{state="stale"} 2`, `decant_findings{state="held"} 1`)

	t.Log("whoever lacks the inputs learns that it is stale, and no more")
	for _, limit := range []string{"--feed daily", "--scope org=north"} {
		limited := u.clientOf(s, "--role operator "+limit)
		limited.gets("/kpis/cash").says(`"stale":true`)
		for _, path := range []string{"/kpis/cash", "/models", "/catalogue", "/status", "/batches", "/batches/" + held} {
			if page := limited.gets(path).is(http.StatusOK).hides("payments", "Secret", "7777"); limit == "--feed daily" {
				page.hides("tills")
			}
		}
		for _, route := range []string{"/models/daily/build", "/models/daily/test", "/feeds/daily/run", "/batches/" + held + "/release"} {
			limited.calls("POST "+route, "").is(http.StatusForbidden)
		}
	}
	u.clientOf(s, "--role operator --feed daily,test").calls("POST /models/test", "").data().has("model")
	u.clientOf(s, "--role operator --feed daily,payments,tills").calls("POST /models/test", "").data().has("model", "daily")

	t.Log("a held build opens the rows that broke its rule, and offers only what the loader does")
	page := v.opens("/batches/" + held)
	page.says("Release", "Discard").hides("Withdraw")
	found := v.opens(page.finds(`href="([^"]*class=rejected[^"]*)"`))
	found.says("-7777", "positive").hides("Replay", "Dismiss the", "Upload and replay")
	v.opens(found.finds(`href="(/rejects/daily/[^"]*)"`)).says("-7777").hides("Fix and replay", "Dismiss")
	v.opens("/batches/" + held + "/rows").says("north").hides("7777")
	v.posts("/batches/" + held + "/discard").says("Discarded")
	held = c.calls("POST /models/daily/build", "").data().has("status", "held").rows("id")[0]
	v.posts("/batches/"+held+"/release").says("Published", "Rows built: 2.").hides("Undo")
	answers("false")
	c.calls("POST /batches/"+held+"/undo", "").says("is a model")
	v.posts("/models/build", "full", "test").says("Rows built: 2.")

	u.does("model", "list")
	u.does("model", "build", "test", "--full")
	u.does("audit", "--action", "model build").says(`"command line"`, "--full=true", "full: true")
	u.does("audit", "--action", "model list").has("action")
}

func TestTheCatalogueLeadsFromSourcesThroughModelsToKPIs(t *testing.T) {
	t.Parallel()
	u := newOperator(t, desk)
	all := u.does("catalogue")
	all.has("feeds.1.source.kind feeds.1.model.inputs feeds.1.model.incremental.payments feeds.1.model.stale feeds.1.rules.0.name", `model ["payments","tills"] 0d true positive`)
	all.has("feeds.1.columns.2.label feeds.1.columns.2.inputs feeds.1.columns.2.from", `Takings [{"feed":"payments","column":"amount"}] absent`)
	all.has("kpis.0.measures.0.sources kpis.0.dimensions.0.sources feeds.0.columns.4.kpis", `[{"feed":"payments","column":"sum"}] [{"feed":"tills","column":"org"}] ["cash"]`)
	all.has("graph.2.name graph.2.reads graph.3.reads graph.4.kind graph.4.reads", `daily ["payments","tills"] ["daily"] kpi ["daily"]`)
	u.types("catalogue").says("payments, tills", "daily.total", "payments.amount", "not been built")
}

func TestADiscardedBuildLeavesItsTroubleUnsettled(t *testing.T) {
	t.Parallel()
	u := newOperator(t, desk)
	u.Write(files{"models/test.yaml": "key: [best]", "models/test.sql": "SELECT org, 1 AS best FROM daily"})
	u.types("run")
	u.does("rejects", "list", "test", "--batch", "4").has("class problems.0.rule", "conflict key", "conflict key")
	u.does("batches", "discard", "4")
	p, opened := u.Open()
	wired, err := app.New(t.Context(), p, opened, feedtx.Options{}, nil)
	must(t, err)
	findings, _ := wired.Status.Findings(t.Context(), time.Now())
	var unsettled []string
	for _, f := range findings {
		unsettled = append(unsettled, f.Unsettled...)
	}
	if !slices.Equal(unsettled, []string{"model test", "batch of model test"}) {
		t.Errorf("unsettled are %q", unsettled)
	}
}

func TestSQLOverHTTPIsGuardedBoundedAndAudited(t *testing.T) {
	t.Parallel()
	u := newOperator(t, desk)
	u.Write(files{
		"decant.yaml": "api: {rate: 10000, timeout: 5s}", "old.csv": "day\n2001-01-01\n",
		"feeds/old.yaml": "source: {files: old.csv}\ncolumns: [{name: day, type: date}]\ntime: day\nretention: {dw: 1y}",
	})
	u.does("run")
	u.does("archive", "run")
	c := u.clientOf(u.servesWhenReady(), "--role operator")
	asks := func(query, more string) answer { return c.calls("POST /sql", `{"query": "`+query+`"`+more+`}`) }
	whole := asks("SELECT org, best FROM test ORDER BY best;", `, "limit": 2`)
	whole.data().has("org best", "north 10", "Secret 20")
	whole.says(`"truncated":false`, `"columns":["org","best"]`)
	asks("SELECT count() FROM old", "").says("2001-01 are archived")
	for query, rows := range map[string]int{"SELECT number FROM numbers(1e15)": 1000, "SELECT repeat('x', 1000000) AS x FROM numbers(20)": 16} {
		if a := asks(query, ""); len(a.data().rows("")) != rows || a.field("truncated") != "true" {
			t.Errorf("%s gives %d rows, truncated: %s", query, len(a.data().rows("")), a.field("truncated"))
		}
	}
	for query, reason := range map[string]string{
		"DROP TABLE daily": "only SELECT", "SELECT * FROM system.users": "not allowed", "SELECT nothing FROM daily": "nothing", " ": "write a query",
		"SELECT sumState(1)": "AggregateFunction", "SELECT 1" + strings.Repeat(" ", 10_000): "at most",
	} {
		asks(query, "").is(http.StatusBadRequest).says(reason)
	}
	asks("SELECT sum(cityHash64(number)) FROM numbers(1e15)", "").is(http.StatusGatewayTimeout)
	asks("SELECT id FROM payments WHERE card = '6222020000001234'", "").is(http.StatusOK)
	u.does("audit", "--action", "sql").says("DROP TABLE daily", "WHERE card = ***").hides("6222020000001234")
}

func TestTheModelEditorChangesBothFilesAtOnce(t *testing.T) {
	t.Parallel()
	u := newOperator(t, desk)
	u.does("run")
	v := u.logsIn(u.servesWhenReady(), "me", "--role admin")
	page := v.opens("/editor?path=models/daily.yaml")
	form := []string{
		"version", page.finds(`name="version" value="(\w+)"`), "settings_version", page.finds(`name="settings_version" value="(\w+)"`),
		"text", strings.NewReplacer("AS day", "AS dated", "BY day", "BY dated").Replace(desk["models/daily.sql"]), "settings", "time: dated\nkey: [dated, org]",
	}
	_, opened := u.Open()
	must(t, opened.Control.Exclusively(t.Context(), []string{"daily", "payments"}, func() error {
		v.posts("/model-editor/preview?name=daily", form...).is(http.StatusOK).says("<th>dated</th>", "north")
		return nil
	}))
	v.posts("/model-editor/save?name=daily", append(form[:6:6], "settings", "# the old name\ntime: day")...).is(http.StatusUnprocessableEntity).says("models/daily.yaml:2", "<mark>time: day</mark>")
	page = v.posts("/model-editor/save?name=daily", form...)
	page.says("Read its plan", "built anew")
	form = append(form, "planned", page.finds(`name="planned" value="(\w+)"`))
	v.posts("/model-editor/save?name=daily", form...).says("models/daily.sql is saved.")
	if u.read("models/daily.sql") != form[5] || u.read("models/daily.yaml") != form[7] {
		t.Errorf("the files have %q and %q", u.read("models/daily.sql"), u.read("models/daily.yaml"))
	}
	v.posts("/model-editor/save?name=daily", form...).is(http.StatusConflict)

	v.posts("/sql/model", "name", "daily", "text", "SELECT 1 AS one").says("is taken")
	v.posts("/sql/model", "name", "counted", "text", "SELECT count() AS n FROM payments").says("/model-editor/save?name=counted", `<td class="number">2</td>`)
	v.posts("/model-editor/remove?name=test", "version", v.opens("/model-editor?name=test").version()).says("models/test.sql is removed.")
	v.opens("/plan").says("its file is gone")
	v.posts("/plan/drop", "name", "test", "yes", "yes").says("test is dropped.")

	u.edits("feeds/payments.yaml", "from: sum}", "from: sum}, {name: memo, type: string, optional: true}")
	eventually(t, "the changed feed is served", func() bool { return strings.Contains(v.opens("/plan").stdout, "memo") })
	v.posts("/models/build", "full", "daily").is(http.StatusConflict).says("since it waits for payments")
}
