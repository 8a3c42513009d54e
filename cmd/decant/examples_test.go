package main

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// newExample starts an example under the test's own project name.
func newExample(t *testing.T, name string) *operator {
	t.Helper()
	u := newOperator(t, nil)
	u.Remove("decant.yaml")
	u.does("init", "--example", name)
	u.Write(files{"decant.yaml": "timezone: Asia/Shanghai\n"})
	return u
}

// loadedExample has also asked the queries of its README.
func loadedExample(t *testing.T, name string) *operator {
	t.Helper()
	u := newExample(t, name)
	u.does("run")
	for _, args := range blockCalls(t, manualPages(t)["examples/"+name+"/README.md"], u.Dir) {
		if strings.HasPrefix(strings.Join(args, " "), "kpi query") {
			u.does(args...)
		}
	}
	return u
}

func TestOilWaterExamplePassesItsTests(t *testing.T) {
	t.Parallel()
	u := loadedExample(t, "oil-water")
	u.does("kpi", "test", "discharge").hides("failed")
	u.does("kpi", "query", "separators", "--period", "last_month").has("devices offline", "60 0")
}

func TestBankExampleGivesTheDeviceReport(t *testing.T) {
	t.Parallel()
	u := loadedExample(t, "bank")
	journals, _ := filepath.Glob(filepath.Join(u.Dir, "inbox/south/*.csv"))
	reader := csv.NewReader(strings.NewReader(u.read("inbox/south/" + filepath.Base(journals[0]))))
	reader.Comma = ';'
	records, err := reader.ReadAll()
	must(t, err)
	type line struct{ count, fen int }
	report, lastDay := map[string]*[5]line{}, ""
	for _, r := range records[1:] {
		day, office, device, machine, code, issuer := r[1][:4]+"-"+r[1][4:6]+"-"+r[1][6:], r[3], r[4], r[5], r[7], r[8]
		lastDay = day
		if machine == "PRINTER" || issuer == "FOREIGN" {
			continue
		}
		key := fmt.Sprintf("%s 200 South branch %s %s %s %s", day, office, map[string]string{"201": "Harbour", "202": "Garden Lane"}[office], device, code)
		if report[key] == nil {
			report[key] = &[5]line{}
		}
		fen, _ := strconv.Atoi(r[9])
		cash, own := machine == "ATM" && (code == "WDL" || code == "FAST"), issuer == "ONUS"
		for i, counts := range []bool{cash && own, cash && !own, machine == "ATM" && own && (code == "TRF" || code == "BILL"), machine == "CDM" && code == "DEP", code == "BILL"} {
			if counts {
				report[key][i] = line{report[key][i].count + 1, report[key][i].fen + fen}
			}
		}
	}
	var want []string
	for _, key := range slices.Sorted(maps.Keys(report)) {
		row := key
		for _, l := range report[key] {
			row += fmt.Sprintf(" %d.%02d %d", l.fen/100, l.fen%100, l.count)
		}
		want = append(want, row)
	}
	const dimensions = "parent_id parent org_id org device_id txn_code"
	columns := "period " + dimensions
	for _, name := range []string{"own_withdrawal", "other_withdrawal", "transfer", "deposit", "bill"} {
		columns += fmt.Sprintf(" %s_amount %[1]s_count", name)
	}
	u.does("kpi", "query", "south_self_service", "--grain", "day", "--to", lastDay, "--by", strings.ReplaceAll(dimensions, " ", ",")).has(columns, want...)
	u.does("kpi", "query", "north_self_service", "--by", "parent,org").has("parent org", "North branch Hill Road", "North branch Market Street")
	u.does("kpi", "test", "south_self_service").hides("failed")
	lastDays := u.does("sql", "SELECT sum(balance) AS total FROM balances WHERE day = (SELECT max(day) FROM balances)").rows("total")
	u.does("kpi", "query", "deposits").has("closing", lastDays...)

	approved := "(SELECT count() FROM north WHERE response = '00') + (SELECT count() FROM south WHERE state = 'OK')"
	down := "(SELECT sum(dateDiff('minute', began, ended)) FROM faults)"
	u.sees("SELECT sum(txns) - ("+approved+") AS txns, sum(minutes - minutes_up) - "+down+" AS down FROM outlet_days", "txns down", "0 0")
	u.does("model", "test").hides("false")
	must(t, os.CopyFS(filepath.Join(u.Dir, "inbox"), os.DirFS(filepath.Join(u.Dir, "unbalanced"))))
	held := u.exits(1, "run", "ledger_check").has("feed status", "ledger published", "ledger_check held").rows("id")[1]
	u.does("rejects", "list", "ledger_check", "--batch", held).has("class", "invalid").says(`100.00`)
}

func TestBankExampleKeepsItsPostingsInStepWithTheAccountsHistory(t *testing.T) {
	t.Parallel()
	u := newExample(t, "bank")
	const offices = "SELECT org_id, count() AS n FROM txns WHERE account_no = '100001' GROUP BY org_id ORDER BY org_id"
	u.does("run", "accounts", "txns")
	u.sees("SELECT branch, count() AS n FROM txns GROUP BY branch ORDER BY branch", "branch n", "north 160", "south 160")
	u.sees("SELECT count() AS versions, uniqExact(account_no) AS n FROM accounts", "versions n", "26 24")
	u.sees(offices, "org_id n", "101 6", "102 8")

	must(t, os.CopyFS(filepath.Join(u.Dir, "inbox"), os.DirFS(filepath.Join(u.Dir, "later"))))
	correction := u.does("run", "accounts").has("feed kind", "accounts load", "txns reprocess")
	if read := correction.rows("read")[1]; read != "2" {
		t.Errorf("%s postings were mended, want 2", read)
	}
	u.sees(offices, "org_id n", "101 4", "102 10")
	u.does("undo", correction.rows("id")[0])
	u.sees(offices, "org_id n", "101 6", "102 8")
}

func TestTheSimulatorsReadingsReachTheKPI(t *testing.T) {
	t.Parallel()
	u := newExample(t, "oil-water")
	u.edits("feeds/live.yaml", "listen: 9212", "listen: "+freeAddress(t))
	s := u.serves()
	packets := u.does("simulate", "--every", "1s", "--for", "2s").rows("acknowledged")[0]
	s.logs("published.*feed=live")
	s.stop()
	u.sees("SELECT count() >= "+packets+" AND count() > 0 AS all FROM live WHERE factor = 'flow'", "all", "1")
	u.does("kpi", "query", "now", "--by", "factor").has("factor", "flow", "oil", "temperature")
}
