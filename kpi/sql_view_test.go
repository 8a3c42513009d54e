package kpi

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
)

// outsider asks as a dashboard does: on a connection of its own, in its own time zone.
func (s *site) outsider(zone, query string) (string, error) {
	s.t.Helper()
	location, err := time.LoadLocation(zone)
	s.must(err)
	client, err := warehouse.Open(s.Addresses().ClickHouse, s.Name, location)
	s.must(err)
	defer func() { _ = client.Close() }()
	rows, err := client.Strings(s.t.Context(), query)
	slices.Sort(rows)
	return strings.Join(rows, "; "), err
}

func (s *site) everyoneSees(query, want string) {
	s.t.Helper()
	// At any moment, one of the last two has another date than Shanghai.
	for _, zone := range []string{"Asia/Shanghai", "UTC", "Etc/GMT+12", "Pacific/Kiritimati"} {
		if got, err := s.outsider(zone, query); err != nil || got != want {
			s.t.Errorf("in %s, %s gives %q, want %q: %v", zone, query, got, want, err)
		}
	}
}

func TestAViewHasDecantsFiguresInEveryTimeZone(t *testing.T) {
	s := newSite(t, `dimensions: [shop]
measures:
  - {name: total, sum: amount}
  - {name: early, sum: amount, where: "at < toDateTime('2024-03-01 08:00:00')"}
  - {name: mean, avg: amount}
  - {name: least, min: amount}`, testenv.Files{"feeds/sales.yaml": salesFeed + "load: merge"})
	s.load("1,2024-03-01 07:00:00,a,x,20", "2,2024-03-01 09:00:00,a,x,10", "3,2024-04-01 00:30:00,,x,5")
	const days = "SELECT concat_ws(' ', period, ifNull(shop, '-'), _rows, total, early, mean__sum, mean__count, least) FROM kpi_sales"
	const first = "2024-03-01 a 2 30 20 30 2 10; 2024-04-01 - 1 5 0 5 1 5"
	s.everyoneSees(days, first)

	moved := s.load("2,2024-04-01 01:00:00,,x,1")
	s.everyoneSees(days, "2024-03-01 a 1 20 20 20 1 20; 2024-04-01 - 2 6 0 6 2 1")
	_, err := s.loader.Undo(t.Context(), moved.ID, "")
	s.must(err)
	s.everyoneSees(days, first)
	s.must(s.loader.Feeds.RebuildParticipants(t.Context(), s.sales().Feed))
	s.everyoneSees(days, first)
}

func TestAViewReadsTheProjectsClockOrRefuses(t *testing.T) {
	s := newSite(t, `measures:
  - {name: total, sum: amount}
  - {name: due, sum: amount, where: "toDate(at) - today() = toDate(at) - toDate(now(), 'Asia/Shanghai') AND toHour(now()) = toHour(now('Asia/Shanghai'))"}`,
		testenv.Files{"kpis/odd.yaml": `feed: sales
where: "at < toDateTime('2024-03-01 08:00:00') AND at < now()"
measures: [{name: total, sum: amount}]`})
	s.load("1,2024-03-01 07:00:00,a,x,20", "2,2024-03-01 09:00:00,a,x,10")
	s.everyoneSees("SELECT concat_ws(' ', period, total, due) FROM kpi_sales", "2024-03-01 30 30")

	const odd = "SELECT toString(sum(total)) FROM kpi_odd"
	if got, err := s.outsider("Asia/Shanghai", odd); err != nil || got != "20" {
		t.Errorf("in the project's zone the total is %q, want 20: %v", got, err)
	}
	if got, err := s.outsider("UTC", odd); !strings.Contains(fmt.Sprint(err), "set session_timezone to Asia/Shanghai") {
		t.Errorf("in UTC the total is %q, with the error %v", got, err)
	}
}
