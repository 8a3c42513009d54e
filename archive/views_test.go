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

func TestBalancesAreCarriedOutOfArchivedMonths(t *testing.T) {
	t.Parallel()
	const balances = "feed: sales\nmeasures: [{name: close, closing: amount}, {name: mean, daily_avg: amount}]\n"
	s := newSite(t, "", files{"kpis/sales.yaml": balances})
	april := kpi.Request{From: "2025-04-01", To: "2025-04-30"}
	s.load("1,2025-03-30 12:00:00,a,4", "2,2025-03-30 12:00:00,b,2", "3,2025-04-03 00:00:00,a,9", "4,2025-04-04 00:00:00,b,1")
	s.archives("2025-03 2")
	s.answers(april, "1.00 5.5")
	s.sound()

	// April begins with March's balances, which a new rollup lacks until the next pass.
	s.change(files{"kpis/sales.yaml": balances + "where: shop = 'a'"})
	s.load("5,2025-04-04 00:00:00,b,1")
	_, err := s.ask(april)
	s.refused(err, "2025-03")
	s.archives()
	s.answers(april, "0.00 4.25")
	s.sound()
}
