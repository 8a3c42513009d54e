package kpi

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

type sale struct {
	at     time.Time
	shop   string
	amount int
}

// byMonthAndShop is what the KPI of TestRollupFollowsEveryChange must answer.
func byMonthAndShop(sales map[int]sale, least int) (rows []string) {
	groups := map[string][]int{}
	for _, s := range sales {
		key := s.at.Format("2006-01") + "-01 " + s.shop
		groups[key] = append(groups[key], s.amount)
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		sum, large := 0, 0
		for _, amount := range groups[key] {
			sum += amount
			if amount >= least {
				large++
			}
		}
		rows = append(rows, fmt.Sprintf("%s %d.00 %d.00 %d null", key, sum, slices.Min(groups[key]), large))
	}
	return rows
}

func TestRollupFollowsEveryChange(t *testing.T) {
	definition := func(least int) string {
		return fmt.Sprintf("dimensions: [shop]\nmeasures: [{name: total, sum: amount}, {name: least, min: amount}, {name: large, count: '*', where: amount >= %d}]\n", least)
	}
	least, random := 50, rand.New(rand.NewPCG(4, 4))
	s := newSite(t, definition(least), testenv.Files{"feeds/sales.yaml": salesFeed + "load: merge\n"})
	sales := map[int]sale{}
	var batches []*control.Batch
	var earlier []map[int]sale
	for _, step := range "llulldluullul" {
		switch last := len(batches) - 1; step {
		case 'u':
			_, err := s.loader.Undo(t.Context(), batches[last].ID, "")
			s.must(err)
			sales, batches, earlier = earlier[last], batches[:last], earlier[:last]
		case 'd':
			least = 20
			s.change(testenv.Files{"kpis/sales.yaml": "feed: sales\n" + definition(least)})
		default:
			// Few keys, so that rows are late, change, and move between months and shops.
			earlier = append(earlier, maps.Clone(sales))
			var lines []string
			for range 12 {
				id, next := random.IntN(30), sale{time.Date(2024, 1, 25, random.IntN(40*24), 0, 0, 0, time.UTC), string(rune('A' + random.IntN(3))), 1 + random.IntN(99)}
				sales[id], lines = next, append(lines, fmt.Sprintf("%d,%s,%s,ann,%d", id, next.at.Format(time.DateTime), next.shop, next.amount))
			}
			batches = append(batches, s.load(lines...))
		}
		s.answers(Request{By: names("shop"), Grain: month}, byMonthAndShop(sales, least)...)
	}
	s.passes()
	tables, err := s.warehouse.Count(t.Context(), fmt.Sprintf("system.tables WHERE database = '%s' AND name LIKE '%%@rollup%%'", s.warehouse.DW))
	s.must(err)
	if tables != 1 {
		t.Errorf("%d rollup tables are left, want 1", tables)
	}
}

func TestRollupFollowsReplaceAndItsUndo(t *testing.T) {
	s := newSite(t, plainKPI, testenv.Files{"feeds/sales.yaml": salesFeed + "load: replace\n"})
	s.load("1,2024-01-01 10:00,A,ann,1", "2,2024-02-01 10:00,A,ann,2")
	second := s.load("1,2024-02-02 10:00,A,ann,4", "3,2024-03-01 10:00,A,ann,8")
	request := Request{Measures: names("total"), Grain: month}
	s.answers(request, "2024-02-01 4.00 null", "2024-03-01 8.00 null")
	s.passes()
	_, err := s.loader.Undo(t.Context(), second.ID, "")
	s.must(err)
	s.answers(request, "2024-01-01 1.00 null", "2024-02-01 2.00 null")
}

func TestSmallBatchLeavesALargeMonthAlone(t *testing.T) {
	s := newSite(t, "where: amount > 0\n"+plainKPI, nil)
	lines := make([]string, quickCellRows+1)
	for i := range lines {
		lines[i] = fmt.Sprintf("%d,2024-01-%02d 10:00,S%d,ann,1", i, 1+i%31, i%7)
	}
	first := s.load(lines...)
	s.load("-1,2024-01-05 10:00,A,ann,1", "-2,2024-01-05 10:00,A,ann,-1")
	last := s.load("-3,2024-01-06 10:00,A,ann,1")
	states, err := s.stores.Control.Feeds(t.Context())
	s.must(err)
	want := []control.Layer{{Attempt: first.Attempt, Rows: quickCellRows + 1}, {Attempt: last.Attempt, Rows: 3}}
	if got := states["sales"].Snapshot.Rollups[s.sales().digest].Months[202401]; !slices.Equal(got, want) {
		t.Errorf("January's layers are %v, want %v", got, want)
	}
	s.answers(Request{Measures: names("sales")}, fmt.Sprint(quickCellRows+3))

	// A month of this size is past the gate's cell-by-cell test, and its counts must still give a fault away.
	s.sales().day = "toDate32(`at`, 'UTC')"
	if batch := s.offer("-4,2024-01-07 01:00,A,ann,1"); batch.Status != control.Held {
		t.Errorf("a batch that was rolled up in the wrong zone is %s", batch.Status)
	}
}

func TestReaderSeesWholeBatchesWhileLayersAreReplaced(t *testing.T) {
	s := newSite(t, plainKPI, nil)
	pair := func(n int) []string {
		return []string{fmt.Sprintf("%d,2024-01-01 10:00,A,a%[1]d,1", 2*n), fmt.Sprintf("%d,2024-02-01 10:00,B,b%[1]d,1", 2*n+1)}
	}
	s.load(pair(0)...)
	loading, done := context.WithCancel(t.Context())
	var readers errgroup.Group
	readers.Go(func() error {
		for last := 2; loading.Err() == nil; {
			answer, err := s.Query(t.Context(), s.sales().KPI, Request{Measures: names("sales customers")})
			if err != nil {
				return err
			}
			fromRollup, fromRows := answer.Rows[0][0], answer.Rows[0][1]
			count, _ := strconv.Atoi(fromRollup.Text)
			if fromRollup != fromRows || count%2 != 0 || count < last {
				return fmt.Errorf("after %d sales, the rollup has %s and the rows %s", last, fromRollup.Text, fromRows.Text)
			}
			last = count
		}
		return nil
	})
	for n := range 4 {
		s.offer(pair(1 + n)...)
	}
	done()
	s.must(readers.Wait())
	s.answers(Request{Measures: names("sales")}, "10")
}

func TestConditionOnTheClockIsNeverRolledUp(t *testing.T) {
	s := newSite(t, `measures:
  - {name: past, count: "*", where: "at < now()"}
  - {name: days, elapsed: days}
  - {name: ever, count: "*", window: to_date}
`, nil)
	s.load("1,2024-01-01 10:00,A,ann,1", "2,2200-01-01 10:00,A,ann,1")
	if sql := strings.Join(s.answers(Request{Measures: names("past"), From: "2024-01-01", To: "2200-12-31"}, "1").SQL, ""); strings.Contains(sql, "@rollup") {
		t.Errorf("the answer comes from the rollup:\n%s", sql)
	}
}
