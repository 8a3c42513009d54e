package main

import (
	"encoding/base64"
	"encoding/xml"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestDataStaysTextOnEveryPageAndInEveryExport(t *testing.T) {
	t.Parallel()
	u, s := newMarkedTown(t)
	v := u.logsIn(s, "me", "--role admin")
	reject := u.does("rejects", "list", "sales").rows("id")[0]
	v.posts("/rejects/sales/"+reject+"/dismiss", "note", markup).says("The rejects are dismissed.", escapedMarkup)
	for _, path := range []string{
		"/batches/3", "/batches/3/rows", "/kpis", "/kpis/takings?by=district", "/catalogue", "/catalogue/feeds/sales", "/catalogue/kpis/takings", "/dictionaries",
		"/dictionaries/shops", "/dictionaries/shops?where=shop%3D%3D2%2B2", "/dictionaries/shops/history",
		"/", "/models", "/catalogue/feeds/districts", "/model-editor?name=districts",
		"/rejects?source=" + url.QueryEscape(markup), "/audit?actor=" + url.QueryEscape(markup),
	} {
		v.opens(path).is(http.StatusOK).says(escapedMarkup)
	}
	v.posts("/editor/check?path=feeds/x.yaml", "text", "</textarea>"+markup).says(escapedMarkup)
	v.posts("/sql/run", "text", "SELECT district AS `"+markup+"` FROM districts -- </textarea>"+markup).is(http.StatusOK).says(`<td class="value">` + escapedMarkup)
	v.posts("/model-editor/preview?name=x", "text", townModel, "settings", "</textarea>"+markup).is(http.StatusUnprocessableEntity).says(escapedMarkup)
	v.opens("/editor?path=feeds/sales.yaml&text=planted").says("inbox/").hides(">\nplanted")
	v.opens("/rejects").says(`<mark title=`, `&lt;b&gt;&#39;; DROP&#34;&lt;/b&gt;</mark>`)
	svg, _ := base64.StdEncoding.DecodeString(v.opens("/kpis/takings?by=district").finds(`<img src="data:image/svg[^,]*,([^"]+)"`))
	var chart struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(svg, &chart); err != nil || !slices.ContainsFunc(chart.Texts, func(text string) bool { return strings.HasPrefix(text, "<img src=x") }) {
		t.Errorf("the chart's labels are %q: %v", chart.Texts, err)
	}
	for path, formula := range map[string]string{
		"/rejects?feed=sales&state=all&": "=1+1", "/kpis/takings?by=shop&": "=2+2", "/dictionaries/shops?": "=2+2", "/batches/3/rows?": "=2+2",
	} {
		v.opens(path + "format=csv").says("'" + formula)
		keepsAsText(t, v.opens(path+"format=xlsx").stdout, formula)
	}
}

func TestAnAnalystDrillsDownAndReadsTheCatalogue(t *testing.T) {
	t.Parallel()
	u, s := newMarkedTown(t)
	v := u.logsIn(s, "me", "--role analyst")
	v.opens("/kpis/takings?grain=month&compare=pop&where=district%3DSecret&where=district%3D西湖").says("2024-02", "7,777.00", "▲ 76,900.0%")
	v.opens("/kpis/takings?by=shop&compare=rank&compare=share").says("<small>Rank</small>", "<small>Share</small>", ">99.8%<")
	page := v.follows(v.opens("/kpis/takings"), "Drill down")
	page.says("7,792.10").hides(">西湖<")
	page = v.follows(page, "Town")
	page.says("7,777.00", "10.10")
	v.follows(page, "西湖").says(">a</a>", "10.10").hides("7,777.00")
	v.opens("/kpis/takings?grain=decade").is(http.StatusBadRequest).says("decade", "Split by")

	const lineage = "kpis.1.measures.0.sources.0.column kpis.1.dimensions.0.sources.0.column feeds.1.columns.5.lookup.feed feeds.1.columns.2.kpis feeds.1.source.location"
	u.does("catalogue").has(lineage, `amount shop shops ["takings"] inbox/*.csv`)
	for _, exported := range []outcome{v.opens("/catalogue?format=json").outcome, u.clientOf(s, "--role analyst").gets("/catalogue").outcome} {
		exported.stdout = "[" + strings.Join(strings.Fields(exported.stdout), "") + "]"
		exported.has(lineage, `amount shop shops ["takings"] absent`)
	}
}
