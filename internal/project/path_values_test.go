package project

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"
)

func loadFeed(t *testing.T, definition string) (*Feed, error) {
	t.Helper()
	dir := t.TempDir()
	assert.NilError(t, os.Mkdir(filepath.Join(dir, "feeds"), 0o700))
	assert.NilError(t, os.WriteFile(filepath.Join(dir, File), []byte("name: p\nconnections: {core: {url: 'sqlite:a.db'}}"), 0o600))
	assert.NilError(t, os.WriteFile(filepath.Join(dir, "feeds", "a.yaml"), []byte(definition), 0o600))
	p, err := Load(dir)
	if err != nil {
		return nil, err
	}
	return p.Feed("a")
}

func TestAPathIsReadByItsPattern(t *testing.T) {
	for _, c := range []struct{ pattern, path, want string }{
		{"in/{yyyymmdd}{revision}/acct_{branch}.dat", "in/20240305_R10/acct_h_z.dat", "{2024-03-05 branch=h_z _R10}"},
		{"./in/acct_{branch}{revision}_{date}.{csv,dat}", "in/acct_B017_2024-03-05.csv", "{2024-03-05 branch=B017 }"},
		{"in/{date}_{branch}{revision}.csv", "in/2024-03-05_B017_R2.csv", "{2024-03-05 branch=B017 _R2}"},
		{"in/{date}_{branch}{revision}.csv", "in/2024-03-05_B_017.csv", "{2024-03-05 branch=B_017 }"},
		{"in/{机构}/**/*_{yyyymm}.xls?", "in/杭州/a/b/报表_202402.xlsx", "{2024-02-01 机构=杭州 }"},
		{"../drop/{yyyymm}/{kind}[!x]{yyyymmdd}.csv", "../drop/202403/loan-20240305.csv", "{2024-03-05 kind=loan }"},
		{"/srv/{yyyymmdd}/a(1)+{branch}.csv", "/home/me/a(1)+hz.csv", "{ branch=hz }"},
		{"in/{yyyymm}/{yyyymmdd}.csv", "in/202404/20240305.csv", "says both 2024-04 and 2024-03-05"},
		{"in/{date}/{yyyymmdd}.csv", "in/2024-03-04/20240305.csv", "says both 2024-03-04 and 2024-03-05"},
		{"in/tx_{yyyymmdd}{revision}.csv", "in/tx_20240305_part2.csv", "{  }"},
		{"in/tx_{yyyymmdd}{revision}.csv", "in/tx_202403051.csv", "{  }"},
		{"in/tx_{yyyymmdd}{revision}.csv", "in/tx_20240305.2.csv", "{2024-03-05  .2}"},
		{"in/tx_{yyyymmdd}_{revision}.csv", "in/tx_20240305_02.csv", "{2024-03-05  02}"},
		{"in/{date}/{branch}.csv", "in/2024-03-05/\xb1\xb1\xbe\xa9.csv", "not in UTF-8"},
		{"in/{date}/{branch}.csv", "in/2024-03-05/东湖 (1).csv", "the name of a copy"},
		{"in/{yyyymmdd}.csv", "in/20230229.csv", "20230229, which is no date"},
		{"in/{yyyymmdd}.csv", "in/99991231.csv", "which is no date"},
	} {
		feed, err := loadFeed(t, fmt.Sprintf("source: {files: %q}\ncolumns: [{name: n, type: int}]", c.pattern))
		assert.NilError(t, err)
		if values, err := feed.Source.ValuesOf(c.path); err != nil {
			assert.ErrorContains(t, err, c.want)
		} else {
			assert.Equal(t, fmt.Sprint(values), c.want, c.pattern)
		}
	}
}

func TestRevisionsGoByTheirNumbers(t *testing.T) {
	rising := []string{"", "_R0", "_R1", "_R02", "_v3", "_R10", "_R100000000000000000000"}
	for i := 1; i < len(rising); i++ {
		assert.Check(t, CompareRevisions(rising[i-1], rising[i]) < 0 && CompareRevisions(rising[i], rising[i-1]) > 0, rising[i])
	}
}

func TestWhatCannotGoByDatesIsRefused(t *testing.T) {
	const columns, dated = "columns: [{name: n, type: int}, {name: s, type: string}]\nkey: n\n", "source: {files: '{date}.csv'}\n"
	for definition, want := range map[string]string{
		"source: {files: a.csv}\n" + columns + "load: scd2":                                         "need a business date",
		"source: {files: 'a{revision}.csv'}\n" + columns:                                            "{revision} needs a date",
		"source: {files: ['{date}.csv', b.csv]}\n" + columns:                                        "the same captures",
		"source: {files: '{date}.csv', pick: latest}\n" + columns:                                   "remove `pick`",
		"source: {files: '{date}.csv', grows: true}\n" + columns:                                    "a file that grows",
		"source: {files: '{date}/{branch}.csv', control: '{date}.ctl'}\n" + columns:                 "speaks for one data file",
		"source: {files: '{date}/*.csv', after: delete}\n" + columns + "load: scd2":                 "scd2",
		"source: {connection: core, table: t, increment: trigger}\n" + columns + "load: scd2":       "no `increment`",
		dated + "columns: [{name: b, type: string, from: '{branch}'}]":                              "no pattern under `files` has {branch}",
		dated + "columns: [{name: d, type: date, from: '{date}'}]\nkey: d\nload: scd2":              "no part of the key",
		dated + "columns: [{name: n, type: int}, {name: valid_to, type: date}]\nkey: n\nload: scd2": "adds the column",
		dated + columns + "load: scd2\nfilter: valid_from > today()":                                "after the row is judged",
		dated + columns + "load: merge\nversion: s":                                                 "`version` needs an int",
		dated + columns + "load: sync\nversion: n":                                                  "goes with `load: merge`",
		dated + columns + "load: merge\nchanges: true":                                              "go with `load: scd2`",
	} {
		_, err := loadFeed(t, definition)
		assert.Check(t, is.ErrorContains(err, want), definition)
	}
}
