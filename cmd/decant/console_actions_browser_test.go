package main

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/decant-etl/decant/internal/store/control"
)

// workshop has a feed of each kind that takes uploads, and a model whose key repeats.
var workshop = files{
	"dictionaries/shops.yaml": "source: {files: reference/shops.csv}\ncolumns: [{name: shop, type: string}, {name: floor, type: int}]\nkey: shop",
	"reference/shops.csv":     "shop,floor\na,1\nb,2\nc,3\n",
	"feeds/sales.yaml": "source: {files: inbox/*.csv}\ncolumns: [{name: id, type: int}, {name: day, type: date}, {name: shop, type: string}, {name: amount, type: decimal, scale: 2}]\n" +
		"key: id\ntime: day\nmax_rejects: 50%\nretention: {dw: 1y}",
	"feeds/stock.yaml":  "source: {files: stock/*.csv}\ncolumns: [{name: item, type: string}]\nkey: item\nload: sync\nmax_deletes: 10%",
	"stock/all.csv":     "item\nnail\nscrew\nbolt\n",
	"feeds/tills.yaml":  `{source: {files: "in/{yyyymmdd}{revision}/tills_{branch}.csv"}, columns: [{name: till, type: string}, {name: branch, from: "{branch}", type: string}, {name: day, from: "{date}", type: date}], time: day}`,
	"inbox/1.csv":       salesHeader + "1,2020-01-05,a,1\n2,2020-01-06,a,2\n3,2020-01-06,b,many\n",
	"inbox/2.csv":       salesHeader + "4,2020-02-01,a,4\n",
	"jobs/nightly.yaml": "steps: [{load: sales}]",
	"jobs/slow.yaml":    "steps: [{wait_file: never.txt}]",
}

const salesHeader = "id,day,shop,amount\n"

// openWorkshop loads it with some more files, and logs an admin in.
func openWorkshop(t *testing.T, more files) (u *operator, s *serving, w *window, password string) {
	project := maps.Clone(workshop)
	project["decant.yaml"] = "api: {rate: 10000}"
	maps.Copy(project, more)
	u = newOperator(t, project)
	u.does("run", "shops", "sales", "stock")
	s, password = u.servesWhenReady(), u.addsUser("Wang --role admin")
	w = s.window()
	w.logsIn("wang", password)
	return u, s, w, password
}

func (w *window) opens(path string) {
	w.t.Helper()
	w.goes(chromedp.Navigate(w.url + path))
}

func fill(selector, text string) step { return chromedp.SetValue(chromedp.CSS(selector), text) }

func (w *window) evaluates(script string) string {
	w.t.Helper()
	value, err := chromedp.Run(w.ctx, chromedp.Evaluate[string]("String("+script+")"))
	must(w.t, err)
	return value
}

// holds demands the value of a control.
func (w *window) holds(selector, want string) {
	w.t.Helper()
	if got := w.evaluates(fmt.Sprintf("document.querySelector(%q).value", selector)); got != want {
		w.t.Fatalf("%s holds %q, want %q", selector, got, want)
	}
}

// lacks demands that nothing on the page matches.
func (w *window) lacks(selector string) {
	w.t.Helper()
	if found := w.evaluates(fmt.Sprintf("document.querySelector(%q)?.outerHTML", selector)); found != "undefined" {
		w.t.Fatalf("the page has %s", found)
	}
}

// confirms presses a button that must ask first.
func (w *window) confirms(selector, question string) {
	w.t.Helper()
	w.evaluates(`window.confirm = (text) => sessionStorage.asked = text, sessionStorage.asked = ""`)
	w.goes(click(selector))
	if asked := w.evaluates("sessionStorage.asked"); !strings.Contains(asked, question) {
		w.t.Fatalf("%s asks %q, want %q", selector, asked, question)
	}
}

func (w *window) chooses(name, content string) step {
	path := filepath.Join(w.t.TempDir(), name)
	must(w.t, os.WriteFile(path, []byte(content), 0o600))
	return chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{path})
}

func (w *window) uploads(feed, name, content string, steps ...step) {
	w.t.Helper()
	w.opens("/upload?feed=" + feed)
	w.goes(append(steps, w.chooses(name, content), click("#send"))...)
}

func TestInChromiumAnAdminNeedsNoShell(t *testing.T) {
	t.Parallel()
	u, s, w, _ := openWorkshop(t, nil)
	t.Log("a feed is drafted, saved and loaded, and no other takes its file")
	const visits = "visit_id,day,town,paid\nV1,2024-03-01,north,1.50\nV2,2024-03-02,south,2.25\n"
	w.opens("/editor?path=feeds/visits.yaml")
	w.does(w.chooses("march.csv", visits), click("#try"))
	w.reads("#preview", "2.25")
	w.goes(click("#save"))
	w.opens("/")
	w.goes(click(`#freshness [value=visits]`))
	w.reads("main", "nothing has changed", "inbox/visits/*.csv")
	w.uploads("visits", "march.csv", visits)
	w.reads("main", "2 loaded, 0 rejected", "inbox/visits/march.csv")
	w.uploads("visits", "march.csv", visits+"V3,2024-03-03,south,3\n")
	w.reads(".notice", "is there already")
	w.uploads("visits", "april.csv", "other\n1\n")
	w.reads("main", "the folder is left as it was")
	if left, _ := os.ReadDir(filepath.Join(u.Dir, "inbox/visits")); len(left) != 1 || u.read("inbox/visits/march.csv") != visits {
		t.Errorf("the folder has %v", left)
	}
	u.does("run", "sales").has("feed")

	t.Log("each kind of draft works as it is")
	for _, folder := range []string{"kpis", "models", "reports"} {
		w.opens("/files?folder=" + folder)
		w.goes(fill("#new [name=feed]", "visits"), press("#new [name=name]", "first_"+folder+"\r"))
		w.reads("#text", "visits")
		w.goes(click("#save"))
		w.reads(".notice", "is saved")
	}
	w.opens("/kpis/first_kpis")
	w.reads("main", "3.75")
	w.opens("/editor?path=reports/first_reports.yaml")
	w.confirms(".danger", "Remove")
	w.goes(click("#removed a"))
	w.reads("#text", "kpi: first_kpis")

	t.Log("a dated feed needs its date and captures, and a dictionary's file takes its source's place")
	w.uploads("tills", "t.csv", "till\nT1\n")
	w.reads(".notice", "shows no business date")
	w.uploads("tills", "tills_north.csv", "till\nT1\n", fill("[name=date]", "2024-03-05"))
	w.reads("main", "1 loaded", "in/20240305/tills_north.csv")
	w.uploads("shops", "门店.csv", "shop,floor\na,1\nb,2\nc,3\nd,4\n", click("[name=replace]"))
	w.reads("main", "1 loaded", "reference/shops.csv")

	t.Log("a hold shows the rows that would go, and an undone file is loaded again")
	w.uploads("stock", "all.csv", "item\nnail\n", click("[name=replace]"))
	w.goes(click(".notice.careful a"))
	if doomed := w.reads("#doomed", "screw", "bolt"); strings.Contains(doomed, "nail") {
		t.Errorf("the rows that would go are %s", doomed)
	}
	w.confirms("#release", "out of DW: 2")
	w.confirms(".heading .danger", "Take these rows out")
	w.opens("/")
	w.goes(click(`#freshness [value=stock]`))
	w.reads("main", "“Load again” on the batch's page")
	w.opens("/batches?status=undone")
	w.goes(click("td a"))
	w.goes(click("#reload"))
	w.reads(".notice", "of stock: Held")

	t.Log("a restored month leads to its rows")
	u.does("archive", "run")
	w.opens("/archive")
	w.goes(fill("[name=from]", "2020-01-01"), fill("[name=to]", "2020-02-29"), click(".stack .primary"))
	w.goes(click(`td a[href*="2020-01-31"]`))
	w.goes(fill("[name=from]", "2020-01-06"), click(".filters button"))
	if rows := w.reads("tbody", "2020-01-06"); strings.Contains(rows, "2020-01-05") || strings.Contains(rows, "2020-02") {
		t.Errorf("the rows of one day are %s", rows)
	}

	t.Log("a user is removed, and the last admin stays one")
	li := u.logsIn(s, "li", "--role analyst")
	w.opens("/users?edit=li")
	w.confirms("#remove", "for good")
	li.opens("/kpis").says("User name")
	u.does("user", "list").has("name", "Wang")
	u.exits(exitUsage, "user", "add", "LI", "--role", "admin").says("has been removed")
	w.opens("/users?edit=Wang")
	w.goes(click(`[name=feeds][value=sales]`), click("#user .primary"))
	w.reads(".notice", "the last admin")
}

func TestInChromiumEveryActionTellsItsWholeOutcome(t *testing.T) {
	t.Parallel()
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	t.Cleanup(locked.Close)
	u, s, w, _ := openWorkshop(t, files{
		"decant.yaml":      "api: {rate: 10000}\nconnections: {web: {url: '" + locked.URL + "'}}",
		"models/twice.sql": "SELECT shop FROM sales", "models/twice.yaml": "key: shop", "jobs/build.yaml": "steps: [{load: twice}]",
	})
	t.Log("one file is undone, and the counts follow")
	sales := "/batches/" + u.does("batches", "sales").rows("id")[0]
	w.opens(sales)
	w.confirms(`[name=input][value="inbox/2.csv"]`, "Take these rows out")
	w.reads(".notice", "inbox/2.csv is undone", "with 2 loaded")
	w.reads(".foot", "Read 3 = Loaded 2")
	w.goes(click(`[name=input][value="inbox/2.csv"]`))
	w.reads(".notice", "1 loaded")

	t.Log("a list that refreshes itself takes no notice that waits for another page")
	w.opens("/jobs")
	w.evaluates(`fetch("/dictionaries/shops").then(pageOf).then(async (page) => {
		const form = page.querySelector("#entry form"), body = new FormData(form), runs = document.getElementById("runs");
		Object.entries({ "cell.shop": "z", "cell.floor": "5", edit: "set" }).forEach((pair) => body.set(...pair));
		await fetch(form.getAttribute("action"), { method: "POST", body, redirect: "manual" });
		runs.dataset.live = 0.01;
		document.body.id = "posted";
		follow(runs);
	})`)
	w.reads(`#posted #runs[data-live="5"]`)
	w.opens("/dictionaries/shops")
	if notices := w.evaluates(`document.querySelector(".notice")?.textContent`); !strings.Contains(notices, "1 loaded") {
		t.Errorf("the edit's notice is %q", notices)
	}

	t.Log("a workbook's closed rejects are told, and a dismissal is no load")
	v := u.logsIn(s, "li", "--role operator")
	sheet := v.opens("/worksheet?feed=sales&format=csv").stdout
	w.opens("/rejects?feed=sales")
	w.lacks(`.heading a[href="#many"]`)
	w.goes(click("[name=picked]"), click(".toolbar button"))
	w.goes(w.chooses("fixed.csv", strings.Replace(sheet, "many", "3", 1)), click("#many button"))
	w.reads("main", "skipped")
	w.opens("/")
	w.goes(click(`#freshness a[href^="/batches/"]`))
	w.reads("main", "inbox/2.csv")

	t.Log("a held batch is not hidden by a good one, and offers only what can work")
	u.Write(files{"inbox/3.csv": salesHeader + "5,2020-02-02,a,x\n", "inbox/4.csv": salesHeader + "6,2020-02-03,a,6\n"})
	w.opens("/")
	w.goes(click(`#freshness [value=sales]`))
	w.reads(".notice.careful", "of sales: Held")
	w.reads(".notice.good", "1 loaded")
	w.reads("#freshness .state", "Held")
	if page := w.reads("main", "Open the batch, and press “Release” or “Discard”"); strings.Contains(page, "decant batches") {
		t.Errorf("Today advises a command: %s", page)
	}
	w.goes(click(".notice.careful a"))
	held := w.evaluates("location.pathname")
	w.goes(click(`.foot a[href*="class=rejected"]`))
	w.lacks("[name=picked], #many")
	w.goes(click(".place a"))
	w.lacks("#fix, [name=note]")
	scoped := u.logsIn(s, "zhao", "--role operator --scope shop=a")
	scoped.opens(held).says("not yours to see")
	scoped.opens("/archive").says("not yours to see")
	u.logsIn(s, "qian", "--role operator --feed twice").opens("/models").says("twice").hides("Test all")

	t.Log("a failed step leads to the held batch, and a cancelled one ends")
	w.opens("/jobs/nightly")
	w.goes(click(".heading .primary"))
	w.reads(`.timeline a[href="`+held+`"]`, "Not published")
	w.opens("/jobs/slow")
	w.goes(click(".heading .primary"))
	w.reads("#run .node.busy", "Running")
	w.confirms("#cancel", "Stop")
	w.reads(".timeline .state.careful", "Cancelled")
	w.opens("/jobs/build")
	w.reads(".graph", "load: Build")
	w.opens(held)
	w.confirms(".heading .danger", "Discard")
	w.opens("/models")
	w.goes(click(`#models [name=model]`))
	w.goes(click(".notice.careful a"))
	w.reads("#unreleasable", "repeated key")
	w.lacks("#release")

	t.Log("an edit is refused while its source is held")
	u.Write(files{"reference/shops.csv": "shop,floor\na,high\n"})
	w.opens("/dictionaries/shops")
	w.goes(fill(`[name="cell.shop"]`, "e"), fill(`[name="cell.floor"]`, "5"), click("#entry .primary"))
	w.reads(".notice.bad", "not edited")
	w.holds(`[name="cell.floor"]`, "5")

	t.Log("troubles show while they last")
	w.opens("/connections")
	w.goes(click("[name=connection]"))
	w.reads(".notice", "does not work", "401")
	u.Write(files{"in/20240305/tills_north.csv": "other\n1\n"})
	u.exits(exitFailed, "run", "tills")
	w.opens("/")
	w.reads("#freshness", "Failing")
	must(t, os.Remove(filepath.Join(u.Dir, "in/20240305/tills_north.csv")))
	w.opens("/")
	w.lacks("#freshness .state.bad")
	u.Write(files{"jobs/slow.yaml": "steps: ["})
	eventually(t, "the broken file shows", func() bool { return strings.Contains(v.opens("/").stdout, "jobs/slow.yaml") })
	w.opens("/files")
	w.reads(".notice.bad", "jobs/slow.yaml")
	u.Write(files{"jobs/slow.yaml": workshop["jobs/slow.yaml"]})
	eventually(t, "the mended file is served", func() bool { return !strings.Contains(v.opens("/").stdout, "jobs/slow.yaml") })
}

func TestInChromiumNoInputIsLost(t *testing.T) {
	t.Parallel()
	u, _, w, password := openWorkshop(t, files{
		"kpis/cash.yaml":     "feed: sales\nmeasures: [{name: total, sum: amount}]",
		"jobs/sums.yaml":     "steps: [{check: SELECT sum(total) > 0 FROM kpi_cash}]",
		"reports/daily.yaml": "period: yesterday\nsections: [{title: floors, sql: SELECT floor FROM shops}]",
	})
	t.Log("a refused fix or edit keeps what was typed, beside its reason")
	w.opens("/rejects")
	w.goes(press("[name=value]", "3\r"))
	w.reads(".notice", "Choose the column")
	w.holds("[name=value]", "3")
	w.goes(click(".place a"))
	w.goes(fill(`[name="cell.amount"]`, "three"), click("#fix"))
	w.holds(`[name="cell.amount"][aria-invalid]`, "three")
	w.goes(fill(`[name="cell.amount"]`, "3"), click("#fix"))
	w.reads(".notice", "1 loaded")
	w.opens("/dictionaries/shops")
	w.goes(fill(`[name="cell.shop"]`, "e"), fill(`[name="cell.floor"]`, "top"), click("#entry .primary"))
	w.goes(chromedp.Reload())
	w.holds(`[name="cell.floor"][aria-invalid]`, "top")

	t.Log("so does a login that has ended, which also downloads no login page")
	endLogin := func() {
		u.does("user", "change", "wang", "--disabled")
		u.does("user", "change", "wang", "--disabled=false")
	}
	logIn := func() { w.goes(press("[name=name]", "WANG"), press("[name=password]", password+"\r")) }
	endLogin()
	w.goes(fill(`[name="cell.floor"]`, "7"), click("#entry .primary"))
	logIn()
	w.holds(`[name="cell.floor"]`, "7")
	w.goes(click("#entry .primary"))
	w.reads(".notice", "1 loaded")
	endLogin()
	w.goes(click(`a[href*="format=xlsx"]`))
	w.reads(".notice", "Your login has ended")
	logIn()
	w.reads("h1", "shops")

	t.Log("Save takes a filled step, and refuses what breaks a job or a report")
	w.opens("/editor?path=jobs/slow.yaml")
	w.goes(fill("[name=subject]", "stock"), click("#save"))
	w.reads(".notice", "Choose what the new step does")
	w.goes(fill("[name=kind]", "load"), click("#save"))
	if text := u.read("jobs/slow.yaml"); !strings.Contains(text, "load: stock") {
		t.Errorf("the job is %s", text)
	}
	for path, broken := range map[string][3]string{
		"kpis/cash.yaml": {"total", "paid", "jobs/sums.yaml"}, "dictionaries/shops.yaml": {"floor", "storey", "reports/daily.yaml"},
	} {
		w.opens("/editor?path=" + path)
		w.goes(fill("#text", strings.ReplaceAll(u.read(path), broken[0], broken[1])), click("#save"))
		w.reads(".notice.bad", broken[2])
	}
	w.opens("/editor?path=kpis/cash.yaml")
	w.confirms(".danger", "Remove")
	w.reads(".notice.bad", "jobs/sums.yaml")

	t.Log("a reload repeats nothing, and no address gives JSON")
	w.opens("/tokens")
	w.goes(click("[name=roles][value=analyst]"), click(".stack .primary"))
	w.reads(".issued", "Copy the new token")
	w.goes(chromedp.Reload())
	w.lacks(".issued")
	u.does("token", "list").has("role", "analyst")
	_, opened := u.Open()
	must(t, opened.Control.AddToken(t.Context(), &control.Token{Name: "old", Hash: "old", ExpiresAt: time.Now()}))
	w.opens("/tokens/issue")
	w.reads("tbody tr:last-child", "old", "Expired")
	w.opens("/no/such/page")
	w.reads("h1", "There is no such page")
}
