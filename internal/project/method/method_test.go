package method_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/method"
	"github.com/decant-etl/decant/internal/testenv"
)

var branch = testenv.Files{
	"decant.yaml":             "branch: east\nhead_office: {token: x}",
	"values.yaml":             "codes: [a]\nfloor: 5\ninbox: in",
	"standards/values.yaml":   "floor: {default: 1}\ninbox: {default: a}",
	"dictionaries/rates.yaml": "columns: [{name: org, type: string}, {name: rate, type: int}]\nkey: org\nrows: [[a, 1]]",
	"feeds/till.yaml": `source: {files: "${inbox}/*.csv"}
columns: [{name: org, type: string}, {name: amount, type: int}]
filter: org IN ${codes} AND org != 'a b'
lookups: [{dictionary: rates, match: org, take: rate}]`,
	"components/large.yaml": `version: 1
parameters: {floor: {type: number}}
kpi: {measures: [{name: large, count: "*", where: "amount > ${floor}"}]}`,
	"kpis/sums.yaml":  "feed: till\nuse: large\nwith: {floor: '${floor}'}\nmeasures: [{name: total, sum: amount}]",
	"kpis/share.yaml": "feed: till\nmeasures: [{name: n, count: '*'}, {name: part, ratio: [sums.large, n]}]",
}

func digests(t *testing.T, file, old, edited string) map[string]string {
	t.Helper()
	files := maps.Clone(branch)
	if files[file] = strings.ReplaceAll(files[file], old, edited); old != "" && files[file] == branch[file] {
		t.Fatalf("%s has no %q", file, old)
	}
	p := testenv.New(t, files).Load()
	all := method.OfFigures(p)
	all["till"] = method.OfFeed(p.Feeds[slices.IndexFunc(p.Feeds, func(f *project.Feed) bool { return f.Name == "till" })])
	return all
}

func TestOnlyWhatChangesAFigureChangesItsDigest(t *testing.T) {
	usual := digests(t, "values.yaml", "", "")
	for _, c := range []struct{ file, old, edited, differ string }{
		{"values.yaml", "[a]\nfloor: 5\ninbox: in", "[b, c]\nfloor: 7\ninbox: out", ""},
		{"feeds/till.yaml", "\n", " # seen\r\n", ""},
		{"feeds/till.yaml", "source: {", "\uFEFFload: append\ndescription: x\nsource: {encoding: gbk, ", ""},
		{"feeds/till.yaml", " AND org != ", " /* why */ and `org`!=", ""},
		{"feeds/till.yaml", "{name: amount, type: int}", "{type: int, label: 金额, name: amount, from: amount, required: false}", ""},
		{"feeds/till.yaml", "take: rate", "take: [rate]", ""},
		{"kpis/sums.yaml", "sum: amount}", "sum: amount, label: All}", ""},
		{"standards/values.yaml", "default: a", "default: b", ""},
		{"standards/values.yaml", "default: 1", "default: 2", "share.part sums.large"},
		{"decant.yaml", "branch: east", "branch: east\ntimezone: Etc/GMT", ""},
		{"decant.yaml", "branch: east", "branch: east\ntimezone: Europe/London", "till"},
		{"feeds/till.yaml", "'a b'", "'a  b'", "till"},
		{"feeds/till.yaml", "name: amount,", "name: amount, from: fee,", "till"},
		{"feeds/till.yaml", "source: {", "source: {skip_last: 1, ", "till"},
		{"dictionaries/rates.yaml", "[a, 1]", "[a, 2]", "till"},
		{"components/large.yaml", "kpi:", "needs: {rules: [{name: r, check: amount > 0}]}\nkpi:", "till"},
		{"components/large.yaml", "amount >", "amount >=", "share.part sums.large"},
		{"kpis/sums.yaml", "'${floor}'", "5", "share.part sums.large"},
		{"kpis/sums.yaml", "sum: amount", "max: amount", "sums.total"},
		{"kpis/share.yaml", "feed: till", "feed: till\nwhere: amount > 0", "share.n share.part"},
	} {
		got := digests(t, c.file, c.old, c.edited)
		maps.DeleteFunc(got, func(name, digest string) bool { return usual[name] == digest })
		if differ := strings.Join(slices.Sorted(maps.Keys(got)), " "); differ != c.differ {
			t.Errorf("%q in %s changes %q, want %q", c.edited, c.file, differ, c.differ)
		}
	}
}
