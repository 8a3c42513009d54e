//go:build superset

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

const chartedKPI = `label: 销售
feed: sales
dimensions: [{name: 门店, label: "yes"}, till]
measures:
  - {name: total, label: '金额 "万元" {{1+1}} %s', sum: amount}
  - {name: 笔数, label: "=", count: "*"}
  - {name: mean, avg: amount}
  - {name: mean_weight, avg: weight}
  - {name: top, max: amount}
  - {name: items, sum: items}
  - {name: large, count: "*", where: "amount >= 900", hidden: true}
  - {name: large-share, ratio: [large, 笔数]}
  - {name: per_large, ratio: [total, large]}
  - {name: first_till_price, ratio: [total, items], where: "till = 1"}
  - {name: mixed, expression: "(total - items + 笔数 - top + 3) * 0.5 / -2"}
  - {name: tills, distinct: till}
`

// charted has a KPI of each kind of measure, and one whose view answers only in the project's time zone.
func charted() files {
	random := rand.New(rand.NewPCG(1, 2))
	rows := []string{"at,门店,till,amount,items,weight,phone", "2024-01-01 00:00:00,东湖,1,13800138000x,1,1,13800138000"}
	for range 600 {
		at := time.Date(2023, 12, 20, 0, 0, 0, 0, time.UTC).Add(time.Duration(random.IntN(110*24)) * time.Hour)
		rows = append(rows, fmt.Sprintf("%s,%s,%d,%.2f,%d,%s,13900139000", at.Format(time.DateTime), []string{"东湖", "O'Hare", ""}[random.IntN(3)],
			random.IntN(3), random.Float64()*1000, random.IntN(9), []string{"", "0.1", "2.75"}[random.IntN(3)]))
	}
	return files{
		"decant.yaml": "name: shop\ntimezone: Asia/Shanghai\n", "sales.csv": strings.Join(rows, "\n") + "\n", "kpis/销售.yaml": chartedKPI,
		"feeds/sales.yaml": `source: {files: sales.csv}
columns: [{name: at, type: datetime}, {name: 门店, type: string}, {name: till, type: int}, {name: amount, type: decimal, scale: 2},
  {name: items, type: int}, {name: weight, type: float}, {name: phone, type: string, mask: phone}]
time: at
max_rejects: 100%`,
		"kpis/zoned.yaml": `feed: sales
dimensions: [门店, till]
where: "at > toDateTime('2024-01-10 08:00:00') AND at < now()"
measures: [{name: total, sum: amount}]`,
	}
}

type supersetDataset struct {
	ID      int
	Table   string `json:"table_name"`
	Metrics []struct {
		Name  string `json:"metric_name"`
		Label string `json:"verbose_name"`
	}
}

func (s *supersetServer) datasets() map[string]supersetDataset {
	byKPI := map[string]supersetDataset{}
	for _, d := range askSuperset[struct{ Result []supersetDataset }](s, "GET /dataset/", "").Result {
		byKPI[strings.TrimPrefix(d.Table, "kpi_")] = askSuperset[struct{ Result supersetDataset }](s, fmt.Sprint("GET /dataset/", d.ID), "").Result
	}
	return byKPI
}

func (d supersetDataset) labels() map[string]string {
	labels := map[string]string{}
	for _, m := range d.Metrics {
		labels[m.Name] = m.Label
	}
	return labels
}

// chart is one question, as `kpi query` takes it.
type chart struct {
	by              []string
	grain, from, to string
}

// chartRow has JSON by column.
type chartRow map[string]json.RawMessage

// draws asks what a chart with all the dataset's metrics asks.
func (s *supersetServer) draws(d supersetDataset, c chart) []chartRow {
	var columns, metrics []string
	for _, name := range c.by {
		columns = append(columns, strconv.Quote(name))
	}
	for _, m := range d.Metrics {
		metrics = append(metrics, strconv.Quote(m.Name))
	}
	if grain := map[string]string{"day": "P1D", "week": "P1W", "month": "P1M", "quarter": "P3M", "year": "P1Y"}[c.grain]; grain != "" {
		columns = append(columns, `{"columnType": "BASE_AXIS", "expressionType": "SQL", "label": "period", "sqlExpression": "period", "timeGrain": "`+grain+`"}`)
	}
	span := "No filter"
	if last, err := time.Parse(time.DateOnly, c.to); err == nil {
		span = c.from + " : " + last.AddDate(0, 0, 1).Format(time.DateOnly)
	}
	rows := askSuperset[struct{ Result []struct{ Data []chartRow } }](s, "POST /chart/data", fmt.Sprintf(`{"datasource": {"id": %d, "type": "table"},
		"queries": [{"columns": [%s], "metrics": [%s], "orderby": [[%s, false]], "filters": [{"col": "period", "op": "TEMPORAL_RANGE", "val": %q}]}]}`,
		d.ID, strings.Join(columns, ", "), strings.Join(metrics, ", "), metrics[0], span)).Result[0].Data
	for _, row := range rows {
		if millis, err := strconv.ParseFloat(string(row["period"]), 64); err == nil {
			row["period"] = json.RawMessage(strconv.Quote(strings.TrimSuffix(time.UnixMilli(int64(millis)).UTC().Format(time.DateTime), " 00:00:00")))
		}
	}
	return rows
}

// cell is a value without the quotes and escapes in which the two answers differ.
func (r chartRow) cell(name string) string {
	var text string
	if err := json.Unmarshal(r[name], &text); err != nil || text == "" {
		return string(r[name])
	}
	return text
}

func (s *stack) agreesWith(server *supersetServer, kpi string, d supersetDataset, c chart) {
	var want []chartRow
	must(s.t, json.Unmarshal([]byte(s.does("kpi", "query", kpi, "--by="+strings.Join(c.by, ","), "--grain="+c.grain, "--from="+c.from, "--to="+c.to).stdout), &want))
	got := server.draws(d, c)
	assert.Assert(s.t, len(want) > 0 && len(got) == len(want), "%s %v: Superset has %d rows, and Decant %d", kpi, c, len(got), len(want))
	for _, ours := range want {
		at := slices.IndexFunc(got, func(theirs chartRow) bool {
			return !slices.ContainsFunc(append([]string{"period"}, c.by...), func(name string) bool { return theirs.cell(name) != ours.cell(name) })
		})
		assert.Assert(s.t, at >= 0, "%s %v: Superset lacks %s; its first row is %s", kpi, c, ours, got[0])
		for _, m := range d.Metrics {
			a, aErr := strconv.ParseFloat(ours.cell(m.Name), 64)
			b, bErr := strconv.ParseFloat(got[at].cell(m.Name), 64)
			const rounding = 0.51e-6 // Decant gives a quotient to 6 places
			if bothNull := ours.cell(m.Name) == "null" && got[at].cell(m.Name) == "null"; !bothNull && (aErr != nil || bErr != nil || math.Abs(a-b) > rounding) {
				s.t.Fatalf("%s %v: %s differs\n  Decant: %s\nSuperset: %s", kpi, c, m.Name, ours, got[at])
			}
		}
	}
}

func TestSupersetChartsHaveDecantsFigures(t *testing.T) {
	s := newStack(t)
	write := func(all files) {
		for name, text := range all {
			path := s.local("decant", "/project/"+name)
			must(t, os.MkdirAll(filepath.Dir(path), 0o755))
			must(t, os.WriteFile(path, []byte(text), 0o644))
		}
	}
	write(charted())
	s.withHTTP = true
	s.setsUp()
	s.startsPostgres()
	s.startsClickHouse()
	s.does("run").has("loaded rejected", "600 1")
	server, bundle := s.startsSuperset(), s.local("decant", "/project/superset.zip")

	s.does("kpi", "superset", "--clickhouse", "http://dashboards@clickhouse:8123")
	status, answer := server.imports(bundle, "{}")
	assert.Assert(t, status != http.StatusOK && strings.Contains(string(answer), "Must provide a password"), "%d %s", status, answer)
	status, answer = server.imports(bundle, fmt.Sprintf(`{"databases/shop.yaml": %q}`, strings.TrimSpace(s.reads("decant", "/run/decant/dashboards"))))
	assert.Equal(t, status, http.StatusOK, "%s", answer)
	datasets := server.datasets()
	labels := datasets["销售"].labels()
	assert.Assert(t, len(datasets) == 2 && len(labels) == 10 && labels["total"] == `金额 "万元" {{1+1}} %s` && labels["笔数"] == "=", "%v", datasets)
	for _, c := range []chart{
		{}, {by: []string{"门店"}}, {by: []string{"门店", "till"}, grain: "month"}, {grain: "week"}, {by: []string{"till"}, grain: "quarter"}, {grain: "year"},
		{by: []string{"门店"}, grain: "day", from: "2024-02-01", to: "2024-02-29"},
	} {
		for name, d := range datasets {
			s.agreesWith(server, name, d, c)
		}
	}

	t.Log("a second import updates the datasets, and needs no password")
	write(files{"kpis/销售.yaml": strings.Replace(chartedKPI, "{name: mean, avg: amount}", "{name: mean_items, label: 件数, avg: items}", 1)})
	s.does("run")
	s.does("kpi", "superset", "--clickhouse", "http://dashboards@clickhouse:8123")
	status, answer = server.imports(bundle, "{}")
	assert.Equal(t, status, http.StatusOK, "%s", answer)
	again := server.datasets()
	labels = again["销售"].labels()
	assert.Assert(t, len(again) == 2 && again["销售"].ID == datasets["销售"].ID && len(labels) == 10 && labels["mean_items"] == "件数", "%v", again)
	s.agreesWith(server, "销售", again["销售"], chart{by: []string{"till"}})

	t.Log("SQL Lab has the rejects masked, and cannot read ODS")
	const lab = `{"database_id": 1, "schema": "shop", "sql": %q}`
	rejects := askSuperset[struct{ Data []chartRow }](server, "POST /sqllab/execute/", fmt.Sprintf(lab, "SELECT *, cells['phone'] AS phone, cells['amount'] AS amount FROM _rejects_sales")).Data
	assert.Equal(t, len(rejects), 1)
	assert.Equal(t, fmt.Sprintln(rejects[0].cell("state"), rejects[0].cell("line"), rejects[0].cell("phone"), rejects[0].cell("amount")), "open 2 138****8000 ***\n")
	_, answer = server.sends("POST /sqllab/execute/", "application/json", strings.NewReader(fmt.Sprintf(lab, "SELECT received FROM shop_ods.rejects")))
	assert.Assert(t, strings.Contains(string(answer), "ACCESS_DENIED"), "%s", answer)

	assert.DeepEqual(t, server.turnedTo(), []string{"127.0.0.1"})
}
