package archive

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/kpi"
)

const everyType = salesFeed + `  - {name: 金额, type: decimal, scale: 6, precision: 38}
  - {name: ratio, type: float}
  - {name: paid, type: bool}
  - {name: born, type: date}
  - {name: card, type: string, mask: card}
  - {name: ends, type: datetime}
`

func TestEveryTypeComesBackAsItWas(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", files{"feeds/sales.yaml": everyType})
	rows := []string{
		"-9223372036854775807,2024-03-01 00:00:00.000001,\"杭州,\n\"\"x\",-9999999999999999.99,-99999999999999999999999999999999.999999,-0.0,no,1900-01-01,6200001234560001,9999-12-31",
		"0,2024-03-31 23:59:59.999999,,,,,,9999-12-31,,",
	}
	// These fill several blocks, and more than the dictionary of id holds.
	for i := 1; i <= 5*rowsPerBlock/2; i++ {
		rows = append(rows, fmt.Sprintf("%d,2024-03-%02d,%s,%[1]d.25,-%[1]d.000001,%[1]de-300,%[4]t,2261-12-31,,", i, 1+i%28, strings.Repeat("s", i%200), i%3 == 0))
	}
	s.load(rows...)
	const checksum = "SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM %s"
	before := s.sql(fmt.Sprintf(checksum, "sales"))
	moved := s.archives(fmt.Sprint("2024-03 ", len(rows)))
	s.stored("dw", "sales", 0)

	// ClickHouse's own Parquet reader shares no code with the writer.
	file := "file(" + warehouse.Text(filepath.Join(s.Dir, ".decant/archive", moved[0].Key)) + ")"
	types, err := s.stores.Warehouse.Strings(t.Context(), "SELECT arrayJoin([COLUMNS('^[^_]') APPLY toTypeName]) FROM (SELECT * FROM "+file+" LIMIT 1) SETTINGS schema_inference_make_columns_nullable = 'auto'")
	s.must(err)
	s.equal("the file's types", types, "Int64", "DateTime64(6, 'UTC')", "Nullable(String)", "Nullable(Decimal(18, 2))", "Nullable(Decimal(38, 6))",
		"Nullable(Float64)", "Nullable(Bool)", "Nullable(Date32)", "Nullable(String)", "Nullable(DateTime64(6, 'UTC'))")
	read, err := s.stores.Warehouse.Strings(t.Context(), "SELECT concatWithSeparator(' ', count(), sum(cityHash64(toString(tuple(*))))) FROM "+
		"(SELECT * EXCEPT (_attempt, _file, _row) REPLACE (toTimeZone(at, 'Asia/Shanghai') AS at, toTimeZone(ends, 'Asia/Shanghai') AS ends) FROM "+file+")")
	s.must(err)
	s.equal("the file's rows", read, before...)

	s.restores(int64(len(rows)))
	s.equal("the restored rows", s.sql(fmt.Sprintf(checksum, "sales")), before...)
}

func TestArchivedMonthsStillAnswerAndKeepTheirKeys(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", nil)
	first := s.load(someSales...)
	if would, err := s.Archive(t.Context(), s.now, true); err != nil || len(would) != 2 {
		t.Fatalf("a dry run: %v, %v", would, err)
	}
	s.hasObjects(0)
	s.archives("2024-03 2", "2025-03 1")
	s.archives()
	s.hasIDs("4")
	s.answers(kpi.Request{}, "15.30")
	s.answers(kpi.Request{Grain: "month", From: "2025-03-01", To: "2025-03-31", Compare: []string{"yoy"}}, "2025-03-01 4.00 3.30 0.212121")
	_, err := s.ask(kpi.Request{Grain: "hour", From: "2024-03-01", To: "2024-03-01"})
	s.refused(err, "sales in 2024-03 are archived")
	_, err = s.loader.Undo(t.Context(), first.ID, "")
	s.refused(err, "have been archived")
	_, err = s.loader.Reprocess(t.Context(), s.sales(), day("2024-01-01"), day("2025-01-01"))
	s.refused(err, "are archived")
	s.sound()

	t.Log("a late row, a repeat and a conflict")
	if c := s.load("5,2024-03-10,a,16", someSales[0], "2,2030-01-01,b,1").Counts; c.Loaded != 1 || c.Duplicate != 1 || c.Rejected != 1 {
		t.Errorf("the late batch: %+v", c)
	}
	s.answers(kpi.Request{Grain: "year"}, "2024-01-01 19.30", "2025-01-01 12.00")
	s.archives("2024-03 1")
	s.load("6,2024-03-10,a,32")
	s.sound()

	t.Log("a changed KPI, a new column and a wider one")
	s.change(files{
		"kpis/sales.yaml":  salesKPI + "  - {name: most, max: amount}\n",
		"feeds/sales.yaml": strings.Replace(salesFeed, "scale: 2", "scale: 3, precision: 38", 1) + "  - {name: note, type: string}\n",
	})
	_, err = s.ask(kpi.Request{})
	s.refused(err, "are archived")
	s.restores(4)
	s.restores(0)
	s.equal("DW", s.sql("SELECT id, amount FROM sales WHERE note IS NULL ORDER BY id"), "1 1.100", "2 2.200", "3 4.000", "4 8.000", "5 16.000", "6 32.000")
	s.answers(kpi.Request{}, "63.300 32.000")
	s.sound()

	t.Log("the hold ends")
	s.now = s.now.AddDate(0, 0, 6)
	s.archives()
	s.now = s.now.AddDate(0, 0, 1)
	s.archives("2024-03 4", "2025-03 1")
	s.answers(kpi.Request{}, "63.300 32.000")
	s.restores(5)
	s.hasIDs("1", "2", "3", "4", "5", "6")
}

func TestChangingAnArchivedRowWaitsForARestore(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", files{"feeds/sales.yaml": salesFeed + "load: merge\n"})
	s.load(someSales...)
	s.archives("2024-03 2", "2025-03 1")
	held := s.offer("1,2030-01-01,a,100", someSales[1])
	if held.Status != control.Held || !strings.Contains(held.Reason, "archive restore sales --from 2024-03") {
		t.Fatalf("the update is %s: %s", held.Status, held.Reason)
	}
	_, err := s.loader.Release(t.Context(), held.ID, false)
	s.refused(err, "are archived")
	s.restores(3)
	_, err = s.loader.Release(t.Context(), held.ID, false)
	s.must(err)
	s.now = s.now.AddDate(0, 0, 7)
	s.archives("2024-03 1", "2025-03 1")
	s.hasObjects(6) // the month that did not change kept its file
	s.expires("2030-05-30", false, "0 0 0 0 0")
	s.answers(kpi.Request{}, "114.20")
	s.sound()
	s.restores(2)
	s.hasIDs("1", "2", "3", "4")
}

func TestALoadDuringTheUploadKeepsTheMonthInDW(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", nil)
	s.load(someSales[0])
	s.reached = func(step string) {
		if step == "write manifest" && s.files == 1 {
			s.load(someSales[1])
		}
	}
	_, err := s.Archive(t.Context(), s.now, false)
	s.refused(err, "its rows changed")
	s.hasIDs("1", "2")
	s.hasObjects(0)
	s.archives("2024-03 2")
}

func TestAFeedWithoutATimeAgesByItsLoad(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", files{"feeds/sales.yaml": strings.Replace(salesFeed, "key: [id]\ntime: at\n", "retention: {dw: 1mo}\n", 1)})
	s.load(someSales...)
	s.now = day("2030-05-31")
	s.archives()
	s.now = day("2030-06-01")
	s.archives("2030-04 4")
	s.restores(4)
	s.hasIDs("1", "2", "3", "4")
}

func TestKPITestsKeepTheirWindowsOutOfTheArchive(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", files{"kpis/sales.yaml": "feed: sales\nuse: growth@1\nwith: {entity: shop, dormant_days: 30}\n"})
	s.load(someSales...)
	s.archives("2024-03 2", "2025-03 1")
	s.sound()
}
