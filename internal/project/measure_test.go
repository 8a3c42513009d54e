package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMeasuresThatWouldMisreadBalancesAreRefused(t *testing.T) {
	const (
		dated   = "source: {files: '{date}.csv'}\n"
		columns = "columns: [{name: day, type: date}, {name: at, type: datetime}, {name: account, type: string}, {name: amount, type: int}]\n"
		daily   = columns + "key: [account, day]\ntime: day"
		timed   = columns + "key: [account, at]\ntime: at"
		last    = "measures: [{name: m, last: amount, per: [account]}]"
		closing = "measures: [{name: m, closing: amount}, {name: twice, expression: 2 * m}]\n"
	)
	for _, c := range []struct{ feed, kpi, refusal string }{
		{dated + daily, last, "`closing: amount`"},
		{dated + daily, "dimensions: [account]\nmeasures: [{name: m, last: amount}]", "`closing: amount`"},
		{dated + daily, "measures: [{name: m, last: amount, per: [amount]}]", ""},
		{dated + timed, last, ""},
		{daily, last, ""},
		{daily, "measures: [{name: m, daily_avg: account}]", "needs a number"},
		{timed, closing + "bounds: [{measure: m, grain: hour, min: 0}]", "has no hours"},
		{timed, closing + "bounds: [{measure: twice, grain: hour, min: 0}]", "has no hours"},
	} {
		dir := t.TempDir()
		for name, text := range map[string]string{File: "name: bank", "feeds/balances.yaml": c.feed, "kpis/deposits.yaml": "feed: balances\n" + c.kpi} {
			path := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			} else if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Load(dir); (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s\n%s\ngives %v, want %q", c.feed, c.kpi, err, c.refusal)
		}
	}
}
