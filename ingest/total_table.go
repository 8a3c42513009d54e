package ingest

import (
	"slices"
	"strings"
	"sync"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// tableTotals tells the totals among one table's rows from its data. A total is judged by the rows above it,
// so a worker that meets a label waits for the earlier pieces.
type tableTotals struct {
	part string
	// ignored is set where totals are data. unsummed is set where the records are not the file's own rows, or only some of them.
	ignored, unsummed, dictionary bool

	mu     sync.Mutex
	folded *sync.Cond
	// all sums up the pieces before next, and ahead has later ones that are done.
	all   summary
	next  int
	ahead map[int]summary

	// The rest belongs to the worker whose piece is next.

	// starts has the places from which a total may count: the table's start, and the totals that no higher one has covered.
	starts []summary
	// unproven are grand totals that the rows above do not reach, and suspects rows named Total that were taken for data.
	unproven, suspects []*possibleTotal
	skipped            []*possibleTotal
	// summaryLine has the figures under a summary's headings, which may look like a row.
	summaryLine int64
}

// mostTotals bounds each list of a table.
const mostTotals = 1000

func newTableTotals(feed *project.Feed, part string, growing bool) *tableTotals {
	source := &feed.Source
	t := &tableTotals{
		part: part, ignored: source.Totals == project.TotalsNone, unsummed: growing || source.Pivot != nil || source.Unpivot != nil,
		dictionary: feed.Dictionary, ahead: map[int]summary{}, starts: []summary{{}},
	}
	t.folded = sync.NewCond(&t.mu)
	return t
}

// add takes a piece that is done.
func (t *tableTotals) add(place int, piece summary) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ahead[place] = piece
	for piece, done := t.ahead[t.next]; done; piece, done = t.ahead[t.next] {
		delete(t.ahead, t.next)
		t.all, t.next = t.all.plus(piece), t.next+1
	}
	t.folded.Broadcast()
}

// before waits for the earlier pieces, which other workers have taken already.
func (t *tableTotals) before(place int) summary {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.next < place {
		t.folded.Wait()
	}
	return t.all
}

// run finds the start from which a row's figures are the sums, or else gives the comparison with all rows and -1.
func (t *tableTotals) run(k *possibleTotal) (c comparison, start int) {
	for start, from := range slices.Backward(t.starts) {
		if c = k.compare(from, k.before); c.matches() {
			return c, start
		}
	}
	return c, -1
}

// judge tells whether a labelled row is a total.
func (t *tableTotals) judge(k *possibleTotal) bool {
	c, start := t.run(k)
	if !t.isTotal(k, c) {
		if k.kind == labelTotal && len(t.suspects) < mostTotals {
			t.suspects = append(t.suspects, k)
		}
		return false
	}
	// A total may also head its rows.
	t.unproven = slices.DeleteFunc(t.unproven, func(head *possibleTotal) bool { return head.compare(head.before, k.before).matches() })
	if start >= 0 {
		t.starts = t.starts[:start+1]
	} else if (k.kind == labelGrandTotal || k.kind == labelTotal) && len(t.unproven) < mostTotals {
		t.unproven = append(t.unproven, k)
	}
	if len(t.starts) == mostTotals {
		t.starts = slices.Delete(t.starts, 1, 2)
	}
	t.starts = append(t.starts, k.before)
	return true
}

// isTotal weighs the label against the row's figures and its shape. The less the label says, the more those must.
func (t *tableTotals) isTotal(k *possibleTotal, c comparison) bool {
	sums, beyond := c.matches() && c.rows > 1, c.differing != nil && c.rows > 0
	switch {
	case len(k.figures) == 0:
		return k.kind >= labelTotal && !k.others && (len(k.filled) > 1 || k.misplaced) && (k.kind > labelTotal || k.gaps())
	case t.dictionary && k.keyed:
		return false
	case k.kind > labelTotal:
		return !k.keyed || sums || k.gaps() || beyond
	case k.kind == labelTotal:
		return k.gaps() && (sums || !k.keyed) || !k.keyed && (t.unsummed && !k.measure || !t.unsummed && c.matches())
	case k.misplaced:
		return true
	case k.keyed && !k.gaps():
		return false
	case k.named():
		return c.matches() || k.suffix && (k.gaps() || beyond || t.unsummed || k.unreadable())
	case k.kind == labelPartCJK:
		return c.matches() && (sums || k.gaps() || !k.others) || k.gaps() && beyond
	}
	return sums && c.equal > c.other
}

// unreadable tells whether one of the row's figures has a column that cannot be summed.
func (k *possibleTotal) unreadable() bool {
	return slices.ContainsFunc(k.figures, func(f figure) bool { return k.before.column(f.at).unreadable })
}

// skip takes a row that `skip_last` drops. heading tells that it reads as the headings of a summary.
func (t *tableTotals) skip(k *possibleTotal, heading bool) {
	if k.line == t.summaryLine {
		return
	} else if heading && k.invalid {
		t.summaryLine = k.line + 1
	}
	c, _ := t.run(k)
	total := !t.ignored && (k.kind >= labelTotal || k.kind != unlabelled && t.isTotal(k, c))
	if !k.invalid && !total && !k.trailer && len(t.skipped) < mostTotals {
		t.skipped = append(t.skipped, k)
	}
}

// doubts gives the reasons to hold the file, once all of it is read.
func (t *tableTotals) doubts() (doubts []control.Doubt) {
	add := func(row uint64, reason string) {
		doubts = append(doubts, control.Doubt{Reason: strings.TrimPrefix(t.part+": "+reason, ": "), Row: row})
	}
	for _, k := range t.skipped {
		k.before = t.all
		if !k.gaps() && (t.all.rows > 0 || !slices.Contains(k.filled, false)) {
			add(0, message.Text("file.skip_takes_data", "line", k.line))
			break
		}
	}
	if t.unsummed {
		return doubts
	}
	if together := combined(t.unproven); together != nil && together.compare(summary{}, t.all).matches() {
		t.unproven = nil
	}
	if f := t.all.lastIsSum(); f != nil && !t.ignored && !slices.ContainsFunc(t.suspects, func(k *possibleTotal) bool { return k.row == t.all.lastRow }) {
		add(t.all.lastRow, message.Text("file.total_or_data", "line", t.all.lastLine, "stated", f.last, "column", f.name, "sum", f.sum.Sub(f.last)))
	}
	for _, k := range t.unproven {
		if c := t.closest(k); c.differing != nil {
			add(k.row, message.Text("file.total_differs", "line", k.line, "stated", c.differing.value, "column", c.differing.column.Name, "sum", c.sum))
		}
	}
	for _, k := range t.suspects {
		if f, sum := t.suspicious(k); f != nil {
			add(k.row, message.Text("file.total_or_data", "line", k.line, "stated", f.value, "column", f.column.Name, "sum", sum))
		}
	}
	return doubts
}

// combined adds up several totals, since each may be of some rows only, such as those of one currency.
func combined(totals []*possibleTotal) *possibleTotal {
	if len(totals) < 2 {
		return nil
	}
	all := &possibleTotal{}
	for _, k := range totals {
		for _, f := range k.figures {
			if at := slices.IndexFunc(all.figures, func(other figure) bool { return other.at == f.at }); at < 0 {
				all.figures = append(all.figures, f)
			} else {
				all.figures[at].value, all.figures[at].size = all.figures[at].value.Add(f.value), all.figures[at].size+f.size
			}
		}
	}
	return all
}

// closest compares a grand total with all rows, unless it fits those above or those below.
func (t *tableTotals) closest(k *possibleTotal) comparison {
	if below := k.compare(k.before, t.all); below.matches() {
		return below
	}
	return k.compare(summary{}, t.all)
}

// suspicious gives a figure of a row named Total that ends the table and is beyond all rows, or is the sum of all above or below it.
func (t *tableTotals) suspicious(k *possibleTotal) (*figure, decimal.Decimal) {
	if c := k.compare(summary{}, k.before); k.before.rows == t.all.rows-1 && c.rows > 1 && !k.keyed {
		return c.differing, c.sum
	}
	if k.compare(summary{}, k.before).matches() && k.before.rows > 1 {
		return &k.figures[0], k.before.column(k.figures[0].at).sum
	}
	for i, f := range k.figures {
		if others := t.all.column(f.at).sum.Sub(f.value); k.before.rows == 0 && t.all.rows > 2 && !others.IsZero() && f.near(others, t.all.rows-1) {
			return &k.figures[i], others
		}
	}
	return nil, decimal.Zero
}
