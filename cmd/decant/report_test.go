package main

import (
	"context"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/xuri/excelize/v2"
	"gotest.tools/v3/assert"
)

// bankOfTwo has two branches under one head office, whose files come by date.
func bankOfTwo(settings string) files {
	return files{
		"decant.yaml": settings + "timezone: Asia/Shanghai\napi: {url: 'https://decant.example.com', rate: 10000}\n",
		"dictionaries/orgs.yaml": `columns: [{name: org, type: string}, {name: name, type: string}, {name: above, type: string}, {name: email, type: string}]
key: org
parent: above
label_column: name
rows: [[HQ, 总行, null, null], [B1, 东湖支行, HQ, "east@example.com； boss@example.com"], [B2, "=1+1\r\nBcc: x@example.com", HQ, west@example.com]]`,
		"feeds/txns.yaml": `source: {files: "in/{date}/{org}.csv"}
columns: [{name: day, from: "{date}", type: date}, {name: org, from: "{org}", type: string}, {name: id, type: int}, {name: amount, type: decimal, scale: 2}]
key: id
time: day
max_rejects: 100%`,
		"kpis/cash.yaml": "feed: txns\ndimensions: [{name: org, label: Outlet, hierarchy: orgs}]\nmeasures: [{name: total, label: Amount, sum: amount, show: 万元}]",
		"reports/morning.yaml": `title: 晨报
for_each: org
sections:
  - {title: Outlets, kpi: cash, by: [org], compare: [pop], subtotals: true, chart: bar}
  - {title: Month, kpi: cash, period: this_month}
  - {title: Large, sql: "SELECT id, org, amount FROM txns WHERE day BETWEEN {from:Date} AND {to:Date} ORDER BY amount DESC LIMIT 1"}
  - {title: Levels, kpi: cash, rollup: org, period: this_month, chart: pie}
  - {title: Ever, sql: "SELECT count() AS rows FROM txns"}
  - {title: Quality, quality: txns}
send: [{connection: mail, to: {dictionary: orgs, column: email}}, {folder: sent}]`,
		"jobs/night.yaml":      "steps: [{load: all}, {report: morning, until: '07:00'}]",
		"in/2024-03-01/B1.csv": "id,amount\n1,100000\n",
		"in/2024-03-01/B2.csv": "id,amount\n2,7770000\n",
		"in/2024-03-02/B1.csv": "id,amount\n3,123456.78\n4,x\n",
	}
}

func sheetsOf(t *testing.T, content string) map[string]string {
	t.Helper()
	book, err := excelize.OpenReader(strings.NewReader(content))
	must(t, err)
	sheets := map[string]string{}
	for _, name := range book.GetSheetList() {
		rows, err := book.GetRows(name)
		must(t, err)
		for _, row := range rows {
			sheets[name] += strings.Join(row, "|") + "\n"
		}
	}
	return sheets
}

func hasPieces(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		assert.Assert(t, strings.Contains(text, piece), "%s\nlacks %q", text, piece)
	}
}

// letters empties the mailbox. It gives each mail's recipients, subject and file name, and the sheets of the last.
func (m *mailbox) letters(t *testing.T) (heads []string, sheets map[string]string) {
	t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, raw := range m.got["raw"] {
		letter, err := mail.ReadMessage(strings.NewReader(raw))
		must(t, err)
		_, params, err := mime.ParseMediaType(letter.Header.Get("Content-Type"))
		must(t, err)
		subject, err := new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject"))
		must(t, err)
		parts := multipart.NewReader(letter.Body, params["boundary"])
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			if part.FileName() != "" {
				content, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, part))
				must(t, err)
				heads, sheets = append(heads, letter.Header.Get("To")+letter.Header.Get("Bcc")+" "+subject+" "+part.FileName()), sheetsOf(t, string(content))
			}
		}
	}
	delete(m.got, "raw")
	return heads, sheets
}

func TestEachOrganisationGetsItsCopyOnceAndThenItsCorrection(t *testing.T) {
	t.Parallel()
	m, settings := newMailbox(t)
	settings, _, _ = strings.Cut(settings, "notify:")
	u := newOperator(t, bankOfTwo(settings))
	const east, west = "<east@example.com>, <boss@example.com> ", "<west@example.com> "
	const hostile = "=1+1 Bcc: x@example.com"
	u.does("validate")
	u.does("run", "txns", "--date", "2024-03-01")

	t.Log("at the deadline the report goes out, and only the copies that lack a delivery say so")
	u.does("run", "night", "--date", "2024-03-02")
	heads, _ := m.letters(t)
	assert.DeepEqual(t, heads, []string{
		east + "晨报 · 东湖支行 · 2024-03-02 morning_2024-03-02_B1.xlsx", west + "[Incomplete] 晨报 · " + hostile + " · 2024-03-02 morning_2024-03-02_B2.xlsx",
	})
	own := sheetsOf(t, u.read("sent/morning_2024-03-02_B1.xlsx"))
	hasPieces(t, own["Outlets"], "The KPI tests passed. No delivery is missing.", "Outlet|Amount (万元)|", "东湖支行|12.35|10.00|23.46%\nTotal|12.35|")
	hasPieces(t, own["Month"], "2024-03-01 to 2024-03-02", "\n22.35\n")
	hasPieces(t, own["Large"], "\n3|东湖支行|123,456.78\n")
	hasPieces(t, own["Ever"], "as it stands", "\n2\n")
	hasPieces(t, own["Quality"], "txns|2|1|1|50.00%")
	hasPieces(t, sheetsOf(t, u.read("sent/morning_2024-03-02_HQ.xlsx"))["Month"], "Missing deliveries: txns 2024-03-02 org B2.", "\n799.35\n")

	hasPieces(t, sheetsOf(t, u.read("sent/morning_2024-03-02_HQ.xlsx"))["Levels"], "东湖支行|总行|2|22.35\n", "|777.00\n总行||1|799.35\n")

	t.Log("the next day's rows restate nothing, and nothing is sent twice")
	u.Write(files{"in/2024-03-03/B1.csv": "id,amount\n5,50000\n"})
	u.does("run")
	u.does("report", "run", "morning", "--date", "2024-03-02", "--send").has("for revision sent_to", "B1 1 []", "B2 1 []", "HQ 1 []")
	u.Write(files{"in/2024-03-02/B2.csv": "id,amount\n6,20000\n"})
	late := u.does("run").rows("id")[0]
	u.does("report", "list").has("for restated", "B1 false", "B2 true", "HQ true")

	t.Log("the correction says what changed, also if somebody has made the copy by hand meanwhile")
	u.does("report", "run", "morning", "--date", "2024-03-02")
	u.does("run", "night", "--date", "2024-03-01")
	heads, sheets := m.letters(t)
	assert.DeepEqual(t, heads[2:], []string{west + "[Restated] 晨报 · " + hostile + " · 2024-03-02 morning_2024-03-02_B2.r2.xlsx"})
	hasPieces(t, sheets["What changed"], "This is revision 2.", "Month||Amount (万元)|777.00|779.00", "Outlets|Total|Amount (万元)||2.00")

	t.Log("so it is after an undo, by the server")
	u.does("undo", late)
	application := u.application()
	sent, err := application.Reports.Correct(t.Context(), application.Project.Reports[0], false)
	must(t, err)
	heads, sheets = m.letters(t)
	assert.Assert(t, len(sent) == 2 && len(heads) == 1 && strings.Contains(heads[0], "[Restated] [Incomplete]"), "%q", heads)
	hasPieces(t, sheets["What changed"], "Month||Amount (万元)|779.00|777.00")
	u.does("report", "list", "morning", "--from", "2024-03-02").has("for revision restated", "B1 1 false", "B2 1 true", "B2 2 true", "B2 3 false", "HQ 1 true", "HQ 2 true", "HQ 3 false")

	t.Log("an outlet that moves restates only the copy that shows the levels above it")
	u.does("dict", "set", "orgs", "org=B1", "above=B2")
	u.does("report", "run", "morning", "--date", "2024-03-02", "--send").has("for revision", "B1 1", "B2 3", "HQ 4")

	t.Log("robots get a summary with a link, and one that refuses costs the others nothing")
	u.edits("reports/morning.yaml", "for_each: org\n", "", "[{connection: mail, to: {dictionary: orgs, column: email}}, {folder: sent}]", "[{connection: wecom, format: wecom}, {connection: dingtalk, format: dingtalk}, {connection: feishu, format: feishu}]")
	m.refusing.Store(true)
	u.exits(exitFailed, "report", "run", "morning", "--date", "2024-03-03", "--send").says("45009")
	u.exits(exitFailed, "status").says("copies for 2024-03-03 are not all sent")
	m.refusing.Store(false)
	u.does("report", "run", "morning", "--date", "2024-03-03", "--send").has("sent_to", `["wecom"]`)
	for _, robot := range []string{"/wecom", "/dingtalk", "/feishu"} {
		m.takes(t, robot, `https://decant.example.com/reports/morning?date=2024-03-03`)
	}

	t.Log("a step without a deadline sends nothing that is incomplete")
	u.Write(files{"jobs/night.yaml": "steps: [{report: morning, timeout: 2s}]"})
	u.exits(exitFailed, "run", "night", "--date", "2024-03-04").says("was not sent", "txns 2024-03-04 org B1")
	m.takes(t, "/dingtalk")
}

func TestInChromiumAnAnalystsHomeIsTheDashboardOfTheirOwnRows(t *testing.T) {
	t.Parallel()
	project := bankOfTwo("connections: {mail: {url: 'smtp://127.0.0.1:9'}}\n")
	project["in/2024-03-02/B2.csv"] = "id,amount\n6,7770000\n"
	u := newOperator(t, project)
	u.does("run")
	s := u.servesWhenReady()
	w := s.window()
	w.logsIn("li", u.addsUser("li --role analyst --scope org=B1"))
	w.reads("h1", "晨报")
	w.goes(chromedp.SetValue(chromedp.CSS("[name=date]"), "2024-03-02"), click(".filters .primary"))
	if page := w.reads("main", "东湖支行", "12.35", "23.46%", "123,456.78", "No delivery is missing"); strings.Contains(page, "777") || strings.Contains(page, "总行") {
		t.Errorf("the analyst sees too much: %s", page)
	}
	w.goes(chromedp.SetValue(chromedp.CSS("[name=period]"), "last_7_days"), click(".filters .primary"))
	w.reads("#period", "2024-02-25 to 2024-03-02")
	w.goes(click(`a[lang="zh-CN"]`))
	w.reads("main", "合计", "22.35", "指标测试已通过")
	w.does(click(`a[href*="format=xlsx"]`))
	eventually(t, "the workbook is downloaded", func() bool {
		found, _ := filepath.Glob(filepath.Join(w.downloads, "*.xlsx"))
		return len(found) == 1
	})
	w.does(printMedia())
	if fit, err := chromedp.Run(w.ctx, chromedp.Evaluate[bool](`["aside", "form.filters"].every(s => !document.querySelector(s).offsetParent) && document.querySelector("figure img").naturalWidth > 0`)); !fit {
		t.Errorf("the printed page has the menu or the form, or no chart: %v", err)
	}

	head := u.logsIn(s, "wang", "--role analyst --scope org=HQ")
	hasPieces(t, head.opens("/reports/morning?date=2024-03-02").stdout, "789.35", "总行")
	own := head.opens("/reports/morning?date=2024-03-02&for=B1&format=xlsx").stdout
	assert.Assert(t, !strings.Contains(sheetsOf(t, own)["Large"], "7,770,000"))
	hasPieces(t, sheetsOf(t, own)["Large"], "123,456.78")
}

func printMedia() step {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		return err
	})
}
