package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// window is headless Chromium on a server's console.
type window struct {
	t         *testing.T
	ctx       context.Context
	url       string
	downloads string
}

type step = chromedp.Action[chromedp.Void]

func (s *serving) window() *window {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1360, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("accept-lang", "en"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	if unpacked := cachedProgram("chromium/chromium"); filepath.IsAbs(unpacked) { // chromedp knows the names that an installed one may have
		options = append(options, chromedp.ExecPath(unpacked))
	}
	w := &window{t: s.t, url: s.url, downloads: s.t.TempDir()}
	patient, giveUp := context.WithTimeout(s.t.Context(), 10*time.Minute)
	allocator, release := chromedp.NewExecAllocator(patient, options...)
	var leave context.CancelFunc
	w.ctx, leave = chromedp.NewContext(allocator)
	s.t.Cleanup(func() { leave(); release(); giveUp() })
	w.does(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: w.downloads})
		return err
	}))
	return w
}

func (w *window) does(steps ...step) {
	w.t.Helper()
	must(w.t, chromedp.Do(w.ctx, steps...))
}

// goes does steps that end on a new page.
func (w *window) goes(steps ...step) {
	w.t.Helper()
	if _, err := chromedp.RunResponse(w.ctx, steps...); err != nil {
		w.t.Fatal(err)
	}
	w.reads("title", "Decant")
}

func click(selector string) step { return chromedp.Click(chromedp.CSS(selector)) }

func press(selector, keys string) step { return chromedp.SendKeys(chromedp.CSS(selector), keys) }

// reads demands pieces of text in an element.
func (w *window) reads(selector string, pieces ...string) string {
	w.t.Helper()
	text, err := chromedp.Run(w.ctx, chromedp.TextContent(chromedp.CSS(selector)))
	if err != nil || slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(text, piece) }) {
		w.t.Fatalf("%s reads %q, want %q: %v", selector, text, pieces, err)
	}
	return text
}

func (w *window) logsIn(name, password string) {
	w.t.Helper()
	w.goes(chromedp.Navigate(w.url))
	w.goes(press("[name=name]", name), press("[name=password]", password+"\r"))
}

func TestInChromiumAnOperatorFixesARejectAndARegulatorExports(t *testing.T) {
	t.Parallel()
	u, s := newMarkedTown(t)
	w := s.window()
	w.logsIn("wang", u.addsUser("wang --role admin"))
	const kpi = "/kpis/takings?by=district"
	w.goes(chromedp.Navigate(s.url + kpi))
	w.reads("#totals b", "7,792.10")
	w.reads("#answer", markup)
	w.does(click("[data-copy]"))
	w.reads("[data-copy]", "Copied")

	w.goes(chromedp.EmulateViewport(390, 800), chromedp.Reload())
	if fits, err := chromedp.Run(w.ctx, chromedp.Evaluate[bool](`document.documentElement.scrollWidth <= 390 && document.querySelector("img").naturalWidth > 0`)); !fits {
		t.Errorf("on a narrow screen the page is too wide, or has no chart: %v", err)
	}
	w.does(chromedp.ResetViewport())

	w.goes(click(`nav a[href="/rejects"]`))
	w.goes(press("[name=column]", "id"), press("[name=value]", "6\r"))
	w.reads(".rejects mark", `<b>'; DROP"</b>`)
	w.goes(click(".rejects .place a"))
	w.goes(chromedp.Evaluate[chromedp.Void](`document.querySelector("[aria-invalid]").select()`), press("[aria-invalid]", "100.25\r"))
	w.reads(".notice", "1 loaded, 0 rejected")
	w.reads("h1", "Fixed")
	w.goes(chromedp.Navigate(s.url + kpi))
	w.reads("#totals b", "7,892.35")
	u.sees("SELECT card FROM sales WHERE id = 6", "card", "622202******5678")

	t.Log("the feed editor keeps the chosen sample from one try to the next")
	u.Write(files{"sample.csv": "id,day,shop,card,sum\n1,2024-03-01,a,,42.5\n"})
	w.goes(chromedp.Navigate(s.url + "/editor?path=feeds/sales.yaml"))
	w.does(chromedp.SetUploadFiles(chromedp.CSS("#sample"), []string{filepath.Join(u.Dir, "sample.csv")}), click("#try"), press(`[name="from.amount"]`, "sum"), click("#apply"))
	w.reads("#preview", "42.50")

	t.Log("a run's page follows its states")
	w.goes(chromedp.Navigate(s.url + "/jobs/nothing"))
	w.goes(click(".heading .primary"))
	w.reads("#run .node.bad", "check: Failed")

	w.goes(click(".top button"))
	w.logsIn("li", u.addsUser("li --role regulator --scope district=西湖"))
	w.goes(click(`a[lang="zh-CN"]`))
	w.goes(chromedp.SetValue(chromedp.CSS("[name=feed]"), "sales"), chromedp.SetValue(chromedp.CSS("[name=to]"), "2024-01-31"), click("#search .primary"))
	if page := w.reads("main", "异常数据", "共 1 条", "=1+1"); strings.Contains(page, "7777") || strings.Contains(page, "重放") {
		t.Errorf("the regulator sees too much: %s", page)
	}
	w.does(click(`a[href*="format=xlsx"]`))
	var workbook []byte
	eventually(t, "the export is downloaded", func() bool {
		workbook, _ = os.ReadFile(filepath.Join(w.downloads, "rejects.xlsx"))
		return len(workbook) > 0
	})
	if rows := keepsAsText(t, string(workbook), "=1+1"); len(rows) != 2 {
		t.Errorf("the export has %q", rows)
	}
	u.does("audit", "--actor", "li", "--action", "export").has("action subject", "export rejects sales")
}

func TestInChromiumAnAdminQueriesAndMakesAModel(t *testing.T) {
	t.Parallel()
	u := newOperator(t, desk)
	u.does("run")
	s := u.servesWhenReady()
	w := s.window()
	w.logsIn("wang", u.addsUser("wang --role admin"))
	w.goes(click(`nav a[href="/sql"]`))
	w.goes(press("#text", "SELECT * FROM daily"), click("#run"))
	w.reads("#result", "Rows: 2", "north")

	w.goes(chromedp.Navigate(s.url + "/files?folder=models"))
	w.goes(press("#new [name=name]", "counts\r"))
	w.does(click("#try"))
	w.reads("#preview", "row_count", "2024-03-01")
	w.does(chromedp.SetValue(chromedp.CSS("#text"), "SELECT day,\n  sum(amuont) AS paid\nFROM payments GROUP BY day"), click("#check"))
	w.reads("#faults", "models/counts.sql · Line 2", "sum(amuont)")
	w.goes(chromedp.SetValue(chromedp.CSS("#text"), "SELECT day, sum(amount) AS paid FROM payments GROUP BY day"), click("#save"))
	w.reads(".notice", "models/counts.sql is saved.")

	w.goes(click(".heading .button"))
	w.reads("#column-paid", "payments.amount")
	w.goes(click(".heading .primary"))
	w.goes(click("#test"))
	if results := w.reads("#tests", "counts", "Passed"); strings.Contains(results, "Failed") {
		t.Errorf("the tests show %s", results)
	}
	w.goes(click(`nav a[href="/catalogue"]`))
	w.reads("#graph", "payments: Feed", "counts: Model", "cash: KPI")
}
