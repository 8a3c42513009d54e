package ingest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
)

// doubts demands one reason to hold the file for each piece of text.
func (r result) doubts(pieces ...string) {
	r.t.Helper()
	if r.Err != nil || !slices.EqualFunc(r.Details.Doubts, pieces, func(d control.Doubt, piece string) bool { return strings.Contains(d.Reason, piece) }) {
		r.t.Errorf("doubts %v, error %v; want %q", r.Details.Doubts, r.Err, pieces)
	}
}

func (r result) totalLines() (lines []uint64) {
	for _, row := range r.rows {
		if row.fault == Total {
			lines = append(lines, row.line)
		}
	}
	return lines
}

func TestTotalsAreToldFromData(t *testing.T) {
	const (
		name   = "{name: name, type: string}"
		amount = "{name: amount, type: decimal, scale: 2}"
		plain  = "columns: [" + name + ", " + amount + "]"
		dated  = "columns: [{name: day, type: date}, " + name + ", " + amount + "]"
		nested = "columns: [{name: region, type: string}, " + name + ", " + amount + "]"
		keyed  = "columns: [{name: id, type: int}, " + name + ", " + amount + "]\nkey: id"
		rated  = "columns: [" + name + ", " + amount + ", {name: rate, type: float}]"
	)
	for story, c := range map[string]struct {
		feed, rows string
		totals     []uint64
		doubts     []string
	}{
		"words in many spellings":         {plain, "a,1 b,2 小计,3 c,4 d,5 Sub-Total,9 合　计,12 总计：,12 GRAND_TOTAL,12 合计（元）,12", []uint64{3, 6, 7, 8, 9, 10}, nil},
		"rows are missing":                {plain, "a,10.00 b,20.50 总计,39.50", []uint64{3}, []string{"39.5"}},
		"a wrong subtotal holds nothing":  {plain, "a,1 b,2 小计,9 合计,3", []uint64{3, 4}, nil},
		"a total for each group":          {plain, "a,1 b,2 合计,3 c,4 d,5 合计,9", []uint64{3, 6}, nil},
		"totals that head their rows":     {plain, "总计,12 合计,3 a,1 b,2 合计,9 c,4 d,5", []uint64{1, 2, 5}, nil},
		"a wrong total on top":            {plain, "合计,9 a,1 b,2", []uint64{1}, []string{"gives 9"}},
		"rounding":                        {plain, "a,33.33 b,33.33 c,33.33 合计,100.00", []uint64{4}, nil},
		"a total with fewer places":       {plain, "a,100.25 b,200.40 合计,301", []uint64{3}, nil},
		"more than rounding":              {plain, "a,33.33 b,33.33 c,33.33 合计,100.05", []uint64{4}, []string{"100.05"}},
		"an unreadable cell":              {plain, "a,1 b,x 合计,7", []uint64{3}, nil},
		"a mean":                          {rated, "a,1,0.5 b,2,0.7 Total,3,0.6", []uint64{3}, nil},
		"a short last line":               {dated, "2024-03-05,a,1 合计：1笔", []uint64{2}, nil},
		"a label in a date's column":      {dated, "2024-03-05,a,1 2024-03-06,b,2 Total,,4", []uint64{3}, []string{"gives 4"}},
		"groups by name":                  {nested, "North,a,1 North,b,2 North_Total,,3 South,c,4 South_Total,,4 ,Grand_Total,7", []uint64{3, 5, 6}, nil},
		"a group that lacks a row":        {nested, "North,a,1 North,b,2 North_Total,,5", []uint64{3}, nil},
		"a Chinese group":                 {plain, "a,1 b,2 东区小计,3 c,4 西区汇总,4", []uint64{3, 5}, nil},
		"customers":                       {plain, "Acme,7 Total_Wine,7 TotalEnergies,14 Total,90 Beta,3 Wine_Total,500", nil, nil},
		"a last row that may be either":   {plain, "a,5 b,7 Total,20", nil, []string{"may be a total or data"}},
		"a first row that may be either":  {plain, "Total,12 a,5 b,7", nil, []string{"may be a total or data"}},
		"remarks":                         {keyed, "1,合计,5 2,a,7 3,本月工资合计,900 4,小计,6", nil, nil},
		"a count in the key's column":     {keyed, "1,a,5 2,b,7 2,合计,12", []uint64{3}, nil},
		"words with no figures":           {"columns: [{name: code, type: string}, " + name + "]", "01,合计 02,Total 合计,", []uint64{3}, nil},
		"a total for each currency":       {nested, "a,CNY,10 b,CNY,20 a,USD,5 b,USD,7 合计,CNY,30 合计,USD,12", []uint64{5, 6}, nil},
		"a keyed row with a group's name": {keyed, "1,工资,500 2,工资汇总,500 3,水费,20", nil, nil},
		"a keyed row that may be either":  {keyed, "1,a,10 2,b,20 3,Total,30 4,c,5", nil, []string{"line 3 may be"}},
		"other words":                     {plain, "a,10 b,25 合计/Total,35 合计金额,35 Sum,35 总额,35 承前页,35", []uint64{3, 4, 5, 6, 7}, nil},
		"no label":                        {plain, "a,10 b,25 ,35", nil, []string{"line 3 may be"}},
		"a counter that adds up":          {plain, "a,1 b,2 ,3", nil, nil},
		"keys that add up":                {keyed, "10,a,5 20,b,7 30,,4", nil, nil},
		"a last row without a name":       {plain, "a,10 b,25 ,36", nil, nil},
		"a trailer as wide as the rows":   {"source: {skip_last: 1}\n" + nested, "D,1001,10 D,1002,20 T,2,30", nil, nil},
		"totals as data":                  {"source: {totals: none}\n" + plain, "a,1 合计,9", nil, nil},
		"a footer that is missing":        {"source: {skip_last: 1}\n" + plain, "a,1 b,2", nil, []string{"would drop line 2"}},
		"footers":                         {"source: {skip_last: 4}\n" + plain, "a,1 b,2 合计,9 ,3 制表人：张三, END,x", nil, nil},
		"a footer that is missing, keyed": {"source: {skip_last: 1}\n" + keyed, "1,a,1 2,b,2 3,c,3", nil, []string{"would drop line 3"}},
		"a lone row in place of a footer": {"source: {skip_last: 1}\n" + plain, "a,1", nil, []string{"would drop line 1"}},
	} {
		t.Run(story, func(t *testing.T) {
			feed := feedOf(t, c.feed)
			feed.Source.Header.Absent = true
			r := readPath(t, feed, "a.csv", saved(t, "a.csv", strings.NewReplacer(" ", "\n", "_", " ").Replace(c.rows)))
			r.doubts(c.doubts...)
			if !slices.Equal(r.totalLines(), c.totals) {
				t.Errorf("totals in lines %v, want %v", r.totalLines(), c.totals)
			}
		})
	}
}

func TestTotalsAreJudgedAcrossPieces(t *testing.T) {
	const feed, rows = "columns: [{name: name, type: string}, {name: amount, type: decimal, scale: 2}]", 3 * pieceRecords
	group := func(name string) string {
		return strings.Repeat("x,1.00\n", rows) + fmt.Sprintf("%s Total,%d.00\n", name, rows)
	}
	content := "name,amount\n" + group("North") + group("South")
	r := read(t, feed, "a.csv", content+fmt.Sprintf("Grand Total,%d.00\n", 2*rows))
	r.doubts()
	if len(r.totalLines()) != 3 || r.Details.TotalRows != 3 || r.Details.Totals["amount"].IntPart() != 2*rows {
		t.Errorf("totals in lines %v, and the reader's sum is %v", r.totalLines(), r.Details.Totals)
	}
	read(t, feed, "a.csv", content+fmt.Sprintf("Grand Total,%d.00\n", 2*rows+10)).doubts("add up to 196608")
}

func TestAWideRowOfTotalsIsFilteredForEachReading(t *testing.T) {
	r := read(t, `source: {unpivot: {name: month, values: {v: "m*"}}}
columns: [{name: shop, type: string}, {name: month, type: string}, {name: v, type: int}]`, "a.csv", "shop,m1,m2\na,1,50\nb,2,60\n合计,3,110\n")
	r.doubts()
	if !slices.Equal(r.totalLines(), []uint64{4, 4}) {
		t.Errorf("totals in lines %v", r.totalLines())
	}
}

func TestAnUnpivotedColumnMayBeCalledASum(t *testing.T) {
	read(t, `source: {unpivot: {name: item, values: {v: [笔数, 总额]}}}
columns: [{name: shop, type: string}, {name: item, type: string}, {name: v, type: int}]`, "a.csv", "shop,笔数,总额\na,5,5\n").gives("a|笔数|5", "a|总额|5")
}
