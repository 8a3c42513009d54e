package kpi

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

var refunds = testenv.Files{
	"feeds/refunds.yaml": "source: {files: refunds/*.csv}\ncolumns: [{name: day, type: date}, {name: amount, type: decimal, scale: 2}]\ntime: day",
	"kpis/refunded.yaml": "feed: refunds\nmeasures: [{name: total, sum: amount}, {name: ever, sum: amount, window: to_date}]",
}

const withRefunds = `measures:
  - {name: total, sum: amount}
  - {name: share, expression: refunded.total / total}
  - {name: net, expression: total - refunded.total}
  - {name: owed, expression: refunded.ever - total}
`

func (s *site) refund(line string) *control.Batch {
	s.t.Helper()
	name := fmt.Sprintf("refunds/%s.csv", line)
	s.Write(testenv.Files{name: "day,amount\n" + line + "\n"})
	feed, err := s.project.Feed("refunds")
	s.must(err)
	batches, err := s.loader.Load(s.t.Context(), feed, []string{name})
	s.must(err)
	return batches[len(batches)-1]
}

func (s *site) heldFor(batch *control.Batch, reason string) {
	s.t.Helper()
	if batch.Status != control.Held || !strings.Contains(batch.Reason, reason) {
		s.t.Errorf("the batch is %s (%s), and should be held for %q", batch.Status, batch.Reason, reason)
	}
}

func TestABoundIsJudgedWhicheverOfItsFeedsLoads(t *testing.T) {
	s := newSite(t, withRefunds+"bounds: [{measure: share, max: 10%}, {measure: net, min: 95}, {measure: owed, max: 500}]", refunds)
	s.load("1,2024-03-01 09:00:00,a,x,100", "2,2024-03-02 09:00:00,a,x,100000", "3,2024-03-03 09:00:00,a,x,100")
	s.heldFor(s.refund("2024-03-01,50"), "KPI sales fails its bounds test: day 2024-03-01: share is 0.5")
	s.heldFor(s.refund("2024-03-01,6"), "day 2024-03-01: net is 94")
	s.heldFor(s.refund("2024-03-02,700"), "day 2024-03-03: owed is 600")
	s.heldFor(s.refund("2024-03-09,501"), "day 2024-03-09: owed is 501")
	testenv.Published(t, s.refund("2024-03-01,5"))
}

func TestABoundOnAChangeIsJudgedWhenItsBaseLoads(t *testing.T) {
	s := newSite(t, "measures: [{name: total, sum: amount}]\nbounds: [{measure: total, change: pop, max: 100%}]", nil)
	s.load("1,2024-03-02 09:00:00,a,x,100")
	s.heldFor(s.offer("2,2024-03-01 09:00:00,a,x,10"), "day 2024-03-02: total_pop is 9")
	s.load("3,2024-03-01 09:00:00,a,x,50")
}

func TestTwoFeedsThatLoadAtOnceCannotBreakABoundTogether(t *testing.T) {
	s := newSite(t, withRefunds+"bounds: [{measure: share, max: 10%}]", refunds)
	s.load("0,2024-02-29 09:00:00,a,x,100")
	testenv.Published(t, s.refund("2024-02-29,1"))
	for day := 1; day <= 3; day++ {
		var refund *control.Batch
		var other sync.WaitGroup
		other.Go(func() { refund = s.refund(fmt.Sprintf("2024-03-0%d,50", day)) })
		sale := s.offer(fmt.Sprintf("%d,2024-03-0%[1]d 09:00:00,a,x,100", day))
		other.Wait()
		if (sale.Status == control.Held) == (refund.Status == control.Held) {
			t.Errorf("the sale is %s and the refund %s, and just one should be held", sale.Status, refund.Status)
		}
	}
}
