package superset

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v3"
	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
)

func shop(t *testing.T) *project.Project {
	dir := t.TempDir()
	assert.NilError(t, os.CopyFS(dir, fstest.MapFS{
		"decant.yaml": {Data: []byte("name: shop\ntimezone: Asia/Shanghai")},
		"feeds/sales.yaml": {Data: []byte(`source: {files: sales.csv}
columns: [{name: day, type: date}, {name: 门店, type: string, label: "on"}, {name: amount, type: int}]
time: day`)},
		"kpis/other.yaml": {Data: []byte("feed: sales\ndimensions: [门店]\nmeasures: [{name: n, count: '*'}]")},
		"kpis/销售.yaml": {Data: []byte(`feed: sales
dimensions: [门店]
measures:
  - {name: 金额, label: "=", sum: amount}
  - {name: n, count: "*", hidden: true}
  - {name: price, ratio: [金额, n]}
  - {name: large_price, ratio: [金额, n], where: amount > 9}
  - {name: late_price, ratio: [金额, n], where: day < today()}
  - {name: shops, distinct: 门店}
  - {name: per_shop, ratio: [金额, shops]}
  - {name: running, sum: amount, window: to_date}
  - {name: balance, closing: amount}
  - {name: days, elapsed: days}
  - {name: foreign, expression: other.n / n}`)},
	}))
	p, err := project.Load(dir)
	assert.NilError(t, err)
	return p
}

func TestABundleHasOnlyWhatAddsUp(t *testing.T) {
	p := shop(t)
	server, err := ParseServer("https://me%40work@db.example")
	assert.NilError(t, err)
	var out bytes.Buffer
	metrics := kpi.Metrics(p)
	assert.NilError(t, Write(&out, p, metrics, server))
	bundle, err := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	assert.NilError(t, err)

	file, err := fs.ReadFile(bundle, "decant/datasets/shop/kpi_销售.yaml")
	assert.NilError(t, err)
	var d dataset
	assert.NilError(t, yaml.Unmarshal(file, &d))
	assert.DeepEqual(t, d.Metrics, []metric{
		{Name: "金额", Label: "=", SQL: "ifNull(sum(`金额`), 0)"},
		{Name: "price", Label: "price", SQL: "(toFloat64(ifNull(sum(`金额`), 0)) / nullIf(toFloat64(ifNull(sum(`_rows`), 0)), 0))"},
		{Name: "large_price", Label: "large_price", SQL: "(toFloat64(ifNull(sum(`_large_price__1`), 0)) / nullIf(toFloat64(ifNull(sum(`_large_price__2`), 0)), 0))"},
	})
	assert.Assert(t, bytes.Contains(file, []byte(`verbose_name: "on"`)) && bytes.Contains(file, []byte(`verbose_name: "="`)), "%s", file)
	assert.Assert(t, strings.Contains(string(d.Description), "late_price, shops, per_shop, running, balance, days, foreign"), d.Description)
	assert.Equal(t, d.UUID, text("07d07382-28c0-5de5-84a9-3b7ec5f061a1"), "Superset would no longer update the datasets that it has")

	k, err := p.KPI("销售")
	assert.NilError(t, err)
	var reasons []message.Code
	for _, m := range metrics[k] {
		if m.LeftOut != nil {
			reasons = append(reasons, message.CodeOf(m.LeftOut))
		}
	}
	assert.DeepEqual(t, reasons, []message.Code{"metric.varies", "metric.needs_rows", "metric.needs_rows", "metric.window", "metric.balance", "metric.elapsed", "metric.other_kpi"})

	assert.Equal(t, databaseOf(p, server).URI, text("clickhousedb://me%40work:XXXXXXXXXX@db.example:8443/shop?secure=true&session_timezone=Asia%2FShanghai"))
}

func TestAnAddressHasAnAccountAndNoPassword(t *testing.T) {
	for address, want := range map[string]message.Code{
		"http://me:secret@db": "superset.password_given", "http://me@db?password=secret": "superset.url_invalid",
		"db:8123": "superset.url_invalid", "http://db:8123": "superset.url_invalid", "clickhouse://me@db:9000": "superset.url_invalid",
	} {
		_, err := ParseServer(address)
		assert.Equal(t, message.CodeOf(err), want, address)
		assert.Assert(t, !strings.Contains(err.Error(), "secret"))
	}
}
