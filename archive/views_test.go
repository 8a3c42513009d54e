package archive

import (
	"testing"

	"github.com/decant-etl/decant/kpi"
)

func TestViewsKeepArchivedMonthsOrSayThatTheyLackThem(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", nil)
	const total, lacking = "SELECT sum(total) FROM kpi_sales", "SELECT name, month FROM _archived ORDER BY ALL"
	s.load(someSales...)
	s.equal("what is lacking", s.sql(lacking))
	s.archives("2024-03 2", "2025-03 1")
	s.load("5,2024-03-02 00:00:00,a,16")
	s.equal("the total", s.sql(total), "31.30")
	s.equal("what is lacking", s.sql(lacking), "sales 2024-03-01", "sales 2025-03-01")

	// A changed KPI has a new rollup, which the next pass fills from the files and the late row.
	s.change(files{"kpis/sales.yaml": salesKPI + "  - {name: largest, max: amount}\n", "feeds/sales.yaml": salesFeed + "retention: {dw: 100y}\n"})
	s.load("6,2025-04-02 00:00:00,a,32")
	s.equal("what is lacking", s.sql(lacking), "kpi_sales 2024-03-01", "kpi_sales 2025-03-01", "sales 2024-03-01", "sales 2025-03-01")
	s.archives()
	s.equal("the total", s.sql(total), "63.30")
	s.answers(kpi.Request{From: "2024-03-01", To: "2024-03-31"}, "19.30 16.00")
	s.equal("what is lacking", s.sql(lacking), "sales 2024-03-01", "sales 2025-03-01")
	s.hasIDs("4", "5", "6")

	s.restores(3)
	s.equal("the total", s.sql(total), "63.30")
	s.equal("what is lacking", s.sql(lacking))
	s.sound()
}
