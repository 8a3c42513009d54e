package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/api"
	"github.com/decant-etl/decant/internal/serve"
	"github.com/decant-etl/decant/internal/store/stores"
)

// storesNow describes every table of both stores, but for the logs of who looked and what a check found, and the locks' handovers.
func (u *operator) storesNow(s *stores.Stores) []string {
	u.t.Helper()
	ctx := u.t.Context()
	tables, err := s.Warehouse.Strings(ctx, fmt.Sprintf(`SELECT concat(toString(uuid), ' ', create_table_query, ' ', toString(ifNull(total_rows, 0)))
		FROM system.tables WHERE database = '%[1]s' OR startsWith(database, '%[1]s_') ORDER BY database, name`, u.Name))
	must(u.t, err)
	ledger := s.Control.Handle()
	defer func() { _ = ledger.Close() }()
	var contents string
	must(u.t, ledger.QueryRowContext(ctx, `SELECT string_agg(tablename || query_to_xml(format('SELECT t::text FROM %I t ORDER BY 1', tablename), false, true, '')::text, '' ORDER BY tablename)
		FROM pg_tables WHERE schemaname = current_schema() AND tablename NOT IN ('audit', 'sessions', 'handovers', 'kpi_tests', 'check_results')`).Scan(&contents))
	return append(tables, strings.Split(contents, "\n")...)
}

// watchesStores gives a function that fails the test if the stores have changed since.
func (u *operator) watchesStores() func(after string) {
	_, s := u.Open()
	before := u.storesNow(s)
	return func(after string) {
		u.t.Helper()
		if now := u.storesNow(s); !slices.Equal(now, before) {
			gone := slices.DeleteFunc(slices.Clone(before), func(line string) bool { return slices.Contains(now, line) })
			u.t.Fatalf("%s has changed the stores\nwas: %q\n is: %q", after, gone, slices.DeleteFunc(now, func(line string) bool { return slices.Contains(before, line) }))
		}
	}
}

// lookedUp is a project in which each definition is read by another, and changed has a migration of each kind for it.
var (
	lookedUp = files{
		"decant.yaml":             "api: {rate: 10000}\nconnections: {db: {url: 'sqlite:none.db'}}",
		"dictionaries/shops.yaml": "columns: [{name: shop, type: int}, {name: district, type: string}]\nkey: shop\nrows: [[1, west], [2, east]]",
		"feeds/sales.yaml": `source: {files: sales.csv}
columns: [{name: id, type: int}, {name: day, type: date}, {name: shop, type: int}, {name: amount, type: int}, {name: buyer, type: string}, {name: memo, type: string}]
key: id
time: day
max_rejects: 100%
retention: {dw: 1y}
lookups: [{dictionary: shops, match: shop, take: district}]`,
		"feeds/refunds.yaml":   "source: {files: refunds.csv}\ncolumns: [{name: id, type: int}]\nlookups: [{feed: sales, match: id, take: amount}]",
		"kpis/takings.yaml":    "feed: sales\ndimensions: [district, shop]\nmeasures: [{name: total, sum: amount}]\nalerts: [{name: high, measure: total, by: [shop], max: 1}]",
		"models/districts.sql": townModel,
		"jobs/nothing.yaml":    "steps: [{check: SELECT count() < 0 FROM sales}]",
		"checks/large.yaml":    "periods: [{name: all, from: 2020-01-01, changes: true}]\nrules: [{name: r, feed: sales, find: amount > 7 AND id NOT IN (SELECT id FROM refunds), fix: {amount: 7}}]",
		"sales.csv":            "id,day,shop,amount,buyer,memo\n1,2020-01-01,1,7,Zhang,kept\n2,2020-01-02,2,8,Wang,kept\n3,2020-01-03,1,x,Li,\n",
		"refunds.csv":          "id\n1\n",
		"reports/daily.yaml":   "period: last_99_years\nsections: [{title: all, sql: SELECT id FROM sales}, {title: q, quality: sales}]",
	}
	changed = files{
		"dictionaries/shops.yaml": "columns: [{name: shop, type: int}, {name: district, type: string}, {name: floor, type: int}]\nkey: [shop]\nrows: [[1, west, 0], [2, east, 1]]",
		"dictionaries/tills.yaml": "columns: [{name: till, type: string}]\nkey: till\nsurrogate: till_no\nrows: [[a]]",
		"feeds/sales.yaml": strings.NewReplacer("{name: memo, type: string}", "{name: till, type: string, optional: true}", "buyer, type: string", "buyer, type: string, mask: name",
			"amount, type: int", "amount, type: decimal, scale: 2, precision: 38", "key: id", "key: id\nallow_loss: [memo, buyer]\nindex: [id]",
			"lookups: [", "lookups: [{dictionary: tills, match: till, missing: keep}, ").Replace(lookedUp["feeds/sales.yaml"]),
		"feeds/refunds.yaml": "source: {files: refunds.csv}\ncolumns: [{name: id, type: int}]\nlookups: [{feed: sales, match: id, take: amount}]",
		"kpis/by_till.yaml":  "feed: sales\ndimensions: [till]\nmeasures: [{name: total, sum: amount}]",
		"jobs/nothing.yaml":  "steps: [{check: SELECT count(till) < 0 FROM sales WHERE till IN (SELECT till FROM tills)}, {name: k, check: SELECT sum(total) < 0 FROM kpi_by_till}]",
		"more.csv":           "id,day,shop,amount,buyer\n1,2020-01-01,1,7,Zhang\n4,2020-02-01,2,0.5,Zhao\n",
	}
)

// readingCommands has the arguments with which each command only looks. Those that cannot are in changingCommands.
var readingCommands = map[string]string{
	"approvals list": "", "approvals show": "1",
	"alerts": "", "archive list": "", "archive run": "--dry-run", "archive verify": "", "audit": "", "backup list": "", "batches": "", "batches changes": "1", "batches list": "", "batches show": "2",
	"branch accounts": "", "branch list": "", "catalogue": "", "check": "large --dry-run", "component list": "", "component show": "growth", "connections test": "",
	"dict diff": "shops", "dict edits": "shops", "dict history": "shops", "dict list": "", "dict show": "shops", "doctor": "", "jobs list": "", "jobs logs": "1", "jobs show": "1",
	"kpi history": "", "kpi list": "", "kpi superset": "", "kpi query": "takings --by district", "kpi test": "", "load": "sales sales.csv --dry-run", "reconcile": "sales",
	"rejects corrections": "sales", "rejects export": "sales --out rejects.csv", "rejects history": "sales", "rejects list": "", "rejects replay": "sales --dry-run",
	"quality":    "--from 2020-01-01 --to 2020-12-31 --by district",
	"model list": "", "report list": "", "model test": "", "days": "", "plan": "", "rebuild": "sales --dry-run", "drop": "sales",
	"reprocess": "sales --from 2020-01-01 --to 2020-12-31 --dry-run", "sql": "SELECT*FROM(sales)", "schemas": "", "status": "", "token list": "", "user list": "", "validate": "", "version": "",
	"standard list": "", "standard show": "", "standard status": "", "standard definitions": "",
}

var changingCommands = []string{
	"approvals approve", "approvals decline",
	"archive rebuild", "archive restore", "backup", "backup copy", "backup verify", "batches discard", "batches release", "branch publish", "branch pull", "branch receive", "branch ship",
	"component export", "component import", "component test", "connections capture", "connections discover", "demo", "dict remove", "dict reset", "dict set", "init",
	"jobs cancel", "jobs pause", "jobs resume", "jobs run", "kpi rebuild", "model build", "rejects dismiss", "report run", "restore", "run", "serve", "simulate", "standard publish",
	"token create", "token revoke", "undo", "user add", "user change", "user remove",
}

func (u *operator) looksWithEveryCommand() {
	unchanged := u.watchesStores()
	var walk func(*cobra.Command)
	walk = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			name := strings.TrimPrefix(cmd.CommandPath(), "decant ")
			if arguments, reads := readingCommands[name]; reads {
				u.types(strings.Fields(name+" "+arguments)...).hides("UNKNOWN_", "does not exist", "without its lock")
				unchanged(name)
			} else if !cmd.HasSubCommands() && !cmd.Hidden && !slices.Contains(changingCommands, name) {
				u.t.Errorf("%s is listed neither as reading nor as changing", name)
			}
			walk(cmd)
		}
	}
	walk((&cli{}).root())
}

func TestNoReadingCommandChangesTheStores(t *testing.T) {
	t.Parallel()
	u := newOperator(t, lookedUp)
	u.looksWithEveryCommand()
	u.does("run")
	u.Write(changed)
	u.looksWithEveryCommand()

	t.Log("readers see what the next load will make of the rows")
	const everything = "SELECT * FROM sales ORDER BY id"
	unchanged := u.watchesStores()
	u.does("validate")
	u.sees(everything, "amount buyer till memo", "7.00 Z**** null absent", "8.00 W*** null absent")
	u.sees("SELECT total FROM kpi_by_till ORDER BY total", "total", "7.00", "8.00")
	u.does("kpi", "query", "by_till", "--by", "till").has("till total", "null 15.00")
	u.does("load", "sales", "more.csv", "--dry-run").has("feed loaded rejected", "shops 2 0", "tills 1 0", "sales 1 1")
	unchanged("looking")

	t.Log("neither does any command migrate that is no load")
	u.does("undo", "3")
	u.does("rejects", "dismiss", "sales", "--class", "invalid", "--note", "seen")
	u.Write(files{"feeds/sales.yaml": lookedUp["feeds/sales.yaml"], "jobs/nothing.yaml": lookedUp["jobs/nothing.yaml"]})
	u.Remove("kpis/by_till.yaml")
	u.does("run", "sales")
	u.sees(everything, "amount buyer memo", "7 Zhang kept", "8 Wang kept")
	u.does("kpi", "test")
}

func TestADryRunWaitsForNoLoad(t *testing.T) {
	t.Parallel()
	u := newOperator(t, lookedUp)
	u.does("run")
	u.Write(files{"more.csv": "id,day,shop,amount,buyer,memo\n4,2020-02-01,2,5,Zhao,\n"})
	_, s := u.Open()
	must(t, s.Control.Exclusively(t.Context(), []string{"sales", "shops", "refunds"}, func() error {
		u.does("load", "sales", "more.csv", "--dry-run").has("loaded", "1")
		u.does("reconcile", "sales").has("reason", "rejected")
		u.exits(exitFailed, "check", "large", "--dry-run").has("found", "1")
		u.does("validate")
		return nil
	}))
}

func TestNoReadingRouteOrDraftChangesTheStores(t *testing.T) {
	t.Parallel()
	u := newOperator(t, lookedUp)
	u.does("run")
	u.exits(exitFailed, "jobs", "run", "nothing")
	s := u.servesWhenReady()
	v, c := u.logsIn(s, "me", "--role admin"), u.clientOf(s, "--role admin")
	unchanged := u.watchesStores()

	withoutMemo := strings.Replace(lookedUp["feeds/sales.yaml"], ", {name: memo, type: string}", "", 1) + "\nallow_loss: [memo]"
	for _, draft := range []struct{ path, text, sample string }{
		{"feeds/sales.yaml", withoutMemo, lookedUp["sales.csv"]},
		{"feeds/sales.yaml", strings.Replace(lookedUp["feeds/sales.yaml"], "columns: [", "columns: [{name: till, type: string, optional: true}, ", 1), lookedUp["sales.csv"]},
		{"dictionaries/shops.yaml", "source: {files: shops.csv}\ncolumns: [{name: shop, type: decimal}, {name: district, type: string}, {name: boss, type: string, mask: name, optional: true}]\nkey: shop", "shop,district\n1,west\n"},
		{"kpis/takings.yaml", "feed: sales\nmeasures: [{name: n, count: '*'}]", ""},
		{"jobs/nothing.yaml", "steps: [{check: SELECT count() < 0 FROM kpi_takings}]", ""},
	} {
		at := "?path=" + draft.path
		v.posts("/editor/check"+at, "text", draft.text).is(http.StatusOK)
		if draft.sample != "" {
			v.posts("/editor/sample"+at, "text", draft.text, "file", "sample.csv\n"+draft.sample).is(http.StatusOK)
		}
		if refused := v.posts("/editor/save"+at, "text", draft.text+"\nfilter: nothing > 0", "version", v.opens("/editor"+at).version()); refused.status == http.StatusOK {
			t.Fatalf("%s is saved", draft.path)
		}
		unchanged("a draft of " + draft.path)
	}

	for _, name := range []string{"districts", "fresh"} {
		for _, action := range []string{"check", "preview"} {
			v.posts("/model-editor/"+action+"?name="+name, "text", "SELECT shop, count() AS n FROM sales GROUP BY shop", "settings", "key: [shop]").is(http.StatusOK)
		}
	}
	v.posts("/sql/run", "text", "SELECT * FROM districts").is(http.StatusOK)
	c.calls("POST /models/test", "").data().has("model passed", "districts true")
	unchanged("a draft of a model, a query or a test")

	t.Log("with changed files that no load has applied")
	u.Write(changed)
	eventually(t, "the changed files are served", func() bool { return c.gets("/kpis/by_till").status == http.StatusOK })
	c.gets("/kpis/by_till").data().has("total", "15.00")
	c.gets("/dictionaries/shops").data().has("district floor", "west null", "east null")
	// The server's housekeeping makes the empty tables of a new feed, applies a new mask to the view of rejects, and does nothing else.
	_, opened := u.Open()
	eventually(t, "the new dictionary has its tables", func() bool {
		_, err := opened.Warehouse.Count(t.Context(), u.Name+"_dw.`tills@surrogates`")
		return err == nil
	})
	eventually(t, "the view of rejects masks the buyer", func() bool {
		masked, err := opened.Warehouse.Count(t.Context(), "system.tables WHERE database = currentDatabase() AND name = '_rejects_sales' AND position(as_select, 'buyer') > 0")
		return err == nil && masked == 1
	})
	unchanged = u.watchesStores()
	fill := strings.NewReplacer("kpis/:name", "kpis/takings", "reports/:name", "reports/daily", "feeds/:name", "feeds/sales", "rows/:name", "rows/sales", "jobs/:name", "jobs/nothing", "dictionaries/:name", "dictionaries/shops",
		"batches/:id", "batches/2", "approvals/:id", "approvals/1", "schemas/:name", "schemas/feed", "runs/:id", "runs/1", ":feed/:id", "sales/2-3")
	router, _ := api.New(serve.New(stores.Addresses{}, slog.Default())).(*gin.Engine)
	for _, route := range router.Routes() {
		if route.Method != http.MethodGet {
			continue
		}
		var got answer
		if path := fill.Replace(route.Path); strings.HasPrefix(path, "/api/") || path == "/metrics" {
			got = c.sends(http.MethodGet, path+readingQueries[strings.TrimPrefix(path, "/api/v1")], "")
		} else {
			got = v.opens(path + consoleRoutes["GET "+route.Path].query)
		}
		if got.status != http.StatusOK && !strings.Contains(route.Path, "/branch/") && !strings.Contains(route.Path, "/approvals/") {
			t.Errorf("%s: %d %s", route.Path, got.status, got.stdout)
		}
		unchanged(route.Path)
	}
	if kept, err := opened.Warehouse.Strings(t.Context(), "SELECT concat(assumeNotNull(memo), assumeNotNull(buyer)) FROM sales ORDER BY id"); !slices.Equal(kept, []string{"keptZhang", "keptWang"}) {
		t.Errorf("DW has %q, %v", kept, err)
	}
}

var readingQueries = map[string]string{
	"/rejects": "?feed=sales", "/rejects/summary": "?feed=sales", "/rejects/worksheet": "?feed=sales&format=csv", "/file": "?path=decant.yaml", "/file/versions": "?path=decant.yaml",
}
