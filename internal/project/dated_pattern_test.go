package project

import "testing"

func TestADatedPatternIsFoundOnlyForADate(t *testing.T) {
	for path, want := range map[string]string{
		"inbox/20240305/acct_hz.dat":       "inbox/{yyyymmdd}/acct_hz.dat",
		"inbox/20240305_R1/acct.dat":       "inbox/{yyyymmdd}{revision}/acct.dat",
		"sales 2024-03-05-rev2.csv.gz":     "sales {date}{revision}.csv.gz",
		"202403/sales20240305.csv":         "{yyyymm}/sales{yyyymmdd}.csv",
		"/srv/2024/03/05/20240305 [1].csv": `/srv/*/*/*/{yyyymmdd} \[1\].csv`,
		"2024-03/a_20240305_0101.csv":      "*/a_{yyyymmdd}_0101.csv",
		"plant_r1/工资202403.xlsx":           "plant_r1/工资{yyyymm}.xlsx",
		"orders.csv":                       "",
		"orders-2024-03.csv":               "",
		"acct_6222202403051234.csv":        "",
		"acct_20241305.csv":                "",
		"customer_no_20240305.csv":         "",
		"账号20240305.csv":                   "",
		"branch_201203.csv":                "",
		"A202403.csv":                      "",
		"10010101.csv":                     "",
		"sales_20240301_20240331.csv":      "",
		"202402/20240305.csv":              "",
	} {
		if got, found := DatedPattern(path); got != want || found != (want != "") {
			t.Errorf("%s gives %q, %t; want %q", path, got, found, want)
		}
	}
}
