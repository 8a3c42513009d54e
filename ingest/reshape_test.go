package ingest

import (
	"fmt"
	"strings"
	"testing"
)

const (
	longFeed = "columns: [{name: site, type: string}, {name: slot, type: string}, {name: kwh, type: int}]\n"
	wideFeed = "columns: [{name: site, type: string}, {name: co, type: int}, {name: no2, type: int}]\n" +
		"source: {pivot: {by: site, name: factor, value: reading}}"
)

func TestUnpivotMakesARecordOfEachCell(t *testing.T) {
	const file = "Title\nSite,00:00,00:30,Total\nA,1,,1\nB,1\nC,x,4,4\n"
	r := read(t, longFeed+`source: {unpivot: {name: slot, values: {kwh: "??:??"}}}`, "a.csv", file).
		gives("A|00:00|1", "A|00:30|null", "line 4 format", "line 5 kwh type", "C|00:30|4").notes(`left out: "Total"`)
	if r.Details.Reshaped != 3 {
		t.Errorf("%d rows were reshaped, want 3", r.Details.Reshaped)
	}
	read(t, longFeed+`source: {unpivot: {name: slot, values: {kwh: "*"}}}`, "a.csv", "a,site,b\n1,A,2\n").gives("A|a|1", "A|b|2")
	read(t, longFeed+`source: {unpivot: {name: slot, values: {kwh: [a, b]}}}`, "a.jsonl", `{"site": "A", "B": 2, "a": 1}`).gives("A|a|1", "A|b|2")
	read(t, longFeed+`source: {unpivot: {name: slot, values: {kwh: [a, b]}}}`, "a.csv", "site,a\n").fails(`lacks "b"`)
	read(t, longFeed+`source: {unpivot: {name: slot, values: {kwh: "*"}}}`, "a.csv", "site,a,a\n").fails("two columns")
}

func TestUnpivotPairsRepeatedFields(t *testing.T) {
	read(t, `columns: [{name: day, type: int}, {name: value, type: int}, {name: flag, type: string}]
source:
  fields: [{name: v, width: 2, repeat: 2, every: 3}, {name: f, start: 3, width: 1, repeat: 2, every: 3}]
  unpivot: {name: day, values: {value: "v*", flag: "f*"}}`, "a.dat", "10X20 \n").gives("1|10|X", "2|20|null")
}

func TestPivotGathersRowsInAnyOrder(t *testing.T) {
	r := read(t, wideFeed, "a.csv", "site,factor,reading\nA,co,1\nB,CO,2\nA,o3,9\nA ,no2,3\nB,co,5\nC,,1\nD\n").
		gives("line 7 format", "line 8 format", "A|1|3", "line 6 format", "B|2|null").notes(`1 rows were left out, since no column is read from "o3"`)
	if r.Details.Reshaped != 7 || r.rows[4].line != 3 {
		t.Errorf("%d rows were reshaped, and B is at line %d", r.Details.Reshaped, r.rows[4].line)
	}
	read(t, wideFeed, "a.csv", "site,factor,reading\nA,co,1\nA,no_2,1\n").fails(`lacks "no2"`, `"no_2"`)
}

func TestPivotOfMoreThanFitsInMemory(t *testing.T) {
	const sites = 20_000
	padding := strings.Repeat("x", pivotMemory/sites)
	var file strings.Builder
	file.WriteString("site,factor,reading\n")
	for i := range 2 * sites {
		fmt.Fprintf(&file, "%s%d,%s,%d\n", padding, i%sites, []string{"co", "no2"}[i/sites], i)
	}
	r := read(t, wideFeed, "a.csv", file.String())
	if r.Err != nil || len(r.rows) != sites {
		t.Fatalf("%d rows, error %v", len(r.rows), r.Err)
	}
	for _, row := range r.rows {
		if i := int(row.line) - 2; row.String() != fmt.Sprintf("%s%d|%[2]d|%d", padding, i, i+sites) {
			t.Fatalf("line %d gives %q", row.line, row.values[1:])
		}
	}
}
