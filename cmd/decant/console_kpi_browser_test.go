package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"gotest.tools/v3/assert"
)

// region has outlets below districts, and a reject in each of two feeds.
var region = files{
	"decant.yaml": "api: {rate: 10000}",
	"dictionaries/orgs.yaml": `columns: [{name: org, type: string}, {name: name, type: string}, {name: above, type: string}]
key: org
parent: above
label_column: name
rows: [[HQ, 总行, null], [D1, 西湖区, HQ], [D2, 滨江区, HQ], [B1, 东湖支行, D1], [B2, "<b>湖滨</b>", D1], [B3, 江南支行, D2]]`,
	"feeds/txns.yaml": `source: {files: txns.csv}
columns: [{name: day, type: date}, {name: org, type: string}, {name: kind, type: string}, {name: amount, type: int}]
lookups: [{dictionary: orgs, match: org, take: {outlet: name}}]
time: day
max_rejects: 100%`,
	"feeds/tills.yaml": "source: {files: tills.csv}\ncolumns: [{name: till, type: int}]\nmax_rejects: 100%",
	"kpis/cash.yaml": "feed: txns\ndimensions: [{name: org, label: 机构}, kind, outlet]\nmeasures: [{name: total, label: 金额, sum: amount}]\n" +
		"alerts: [{name: high, measure: total, by: [org], max: 300}]",
	"txns.csv":  "day,org,kind,amount\n2024-01-05,B1,in,1\n2024-02-05,B1,out,20\n2024-02-06,B2,in,400\n2024-02-06,B3,in,8000\n2024-02-07,B1,in,many\n",
	"tills.csv": "till\n1\nx\n",
}

// downloadsBy presses a link, and gives the sheets of the workbook that it leads to.
func (w *window) downloadsBy(selector, name string) map[string]string {
	w.t.Helper()
	w.does(click(selector))
	var workbook []byte
	eventually(w.t, name+" is downloaded", func() bool {
		workbook, _ = os.ReadFile(filepath.Join(w.downloads, name))
		return len(workbook) > 0
	})
	return sheetsOf(w.t, string(workbook))
}

func TestInChromiumAnAnalystWalksAHierarchyAndReadsLabelsInChinese(t *testing.T) {
	t.Parallel()
	u := newOperator(t, region)
	u.does("run")
	w := u.servesWhenReady().window()
	w.logsIn("wang", u.addsUser("wang --role admin"))

	t.Log("drilling down keeps the chosen district, the grain and the comparison")
	w.opens("/kpis/cash?where=org%3DD1&grain=month&compare=pop,ytd")
	w.reads("#totals b", "421")
	w.goes(click(`a[href*="rollup=org"]`))
	assert.Assert(t, !strings.Contains(w.reads("#answer", "2024-02", "B1 东湖支行", "B2 <b>湖滨</b>", "1,900.0%", "Year to date"), "B3"))
	w.reads(".crumbs", "HQ 总行", "D1 西湖区")
	w.reads("#totals b", "421")

	t.Log("a district still has its outlets' figures when the hierarchy is left")
	w.goes(click("[name=rollup]"), click("[name=by][value=kind]"), click(".explorer .primary"))
	w.reads("#totals b", "421")
	w.reads("main", "D1 takes in all that lies below it.")
	assert.Assert(t, strings.Contains(w.evaluates("document.getElementById('address').value"), "where=org%3DB2"))

	w.opens("/kpis/cash?where=org%3D西湖区")
	w.reads("main", "A condition takes a code")

	t.Log("a period and days never hide each other")
	w.opens("/kpis/cash?period=last_99_years")
	w.holds("[name=period]", "last_99_years")
	w.opens("/kpis/cash?from=2024-02-01")
	w.does(fill("[name=period]", "this_year"))
	w.holds("[name=from]", "")
	w.opens("/kpis/cash?period=this_year&from=2024-02-01")
	w.reads(".notice", "period")
	w.lacks("#answer")

	t.Log("on a phone the question comes first, and headings and first columns stay in view")
	w.does(chromedp.EmulateViewport(390, 200))
	w.opens("/kpis/cash?grain=day&by=org&compare=pop,ytd,yoy")
	assert.Equal(t, w.evaluates(`(() => {
		const place = (selector) => document.querySelector(selector).getBoundingClientRect(), box = document.getElementById("answer").parentElement;
		const [head, key] = [place("#answer th"), place("#answer td")];
		box.scrollTo(150, 30);
		return [place(".explorer form").top < head.top, box.scrollLeft, box.scrollTop, Math.round(place("#answer th").top - head.top), Math.round(place("#answer td").left - key.left)];
	})()`), "true,150,30,0,0")
	w.does(chromedp.ResetViewport())

	t.Log("each page has labels beside its codes")
	for page, label := range map[string]string{
		"/rejects": "B1 东湖支行", "/rows/txns": "B3 江南支行", "/dictionaries/orgs": "D1 西湖区", "/alerts?from=2024-01-01": "B3 江南支行",
	} {
		w.opens(page)
		w.reads("main", label)
	}
	w.opens("/sql")
	w.does(fill("[name=text]", "SELECT org FROM txns WHERE amount = 8000"), click("form:has([name=text]) .primary"))
	w.reads("#result", "B3 江南支行")
	w.opens("/editor?path=feeds/txns.yaml")
	w.does(w.chooses("sample.csv", "day,org,kind,amount\n2024-03-01,B3,in,1\n2024-03-01,B1,in,x\n"), click("#try"))
	w.reads("#preview", "B3 江南支行")
	w.reads(".rejects", "B1 东湖支行")
	w.opens("/catalogue/feeds/orgs")
	w.reads("#column-name", "txns.outlet", "cash")
	w.reads("#column-org", "txns.org")
	w.reads("#column-above", "cash")

	t.Log("exports are in the reader's language, and each feed's rejects have a sheet")
	w.opens("/kpis/cash?by=org&grain=year&compare=yoy&lang=zh-CN")
	hasPieces(t, w.downloadsBy(`a[href*="format=xlsx"]`, "cash.xlsx")["Sheet1"], "期间|机构|", "|金额|", "同比", "|B1|东湖支行|21")
	w.opens("/rejects")
	sheets := w.downloadsBy(`a[href*="format=xlsx"]`, "rejects.xlsx")
	assert.Equal(t, len(sheets), 2)
	hasPieces(t, sheets["txns"], "行号", "|值.amount|", "|B1|in|many")
	hasPieces(t, sheets["tills"], "|值.till|", "不是")

	t.Log("so is a correction workbook, which can be sent back with its labels")
	w.opens("/rejects?feed=txns")
	for _, sheet := range w.downloadsBy("#many a", "txns-worksheet.xlsx") {
		hasPieces(t, sheet, "_id|_原因|_截止日期|day|org|_org_名称|kind|", "不是", "|B1|东湖支行|in|many|")
	}
	w.goes(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{filepath.Join(w.downloads, "txns-worksheet.xlsx")}), click("#many label + button"))
	w.lacks(".notice.bad")
}
