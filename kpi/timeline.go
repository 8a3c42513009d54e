package kpi

import (
	"fmt"
	"slices"
	"time"
)

// maxOverlaps bounds how often pieces are counted into spans, which grows with the square of the periods under ytd.
const maxOverlaps = 5_000_000

// timeline cuts time into pieces at both ends of some spans, which may overlap.
// Rows are aggregated into pieces once, and each span is then made of a run of pieces.
type timeline struct {
	spans   []span
	numbers map[[2]int64]int
	cuts    []time.Time
}

func newTimeline(spans []span) (*timeline, error) {
	t := &timeline{numbers: map[[2]int64]int{}}
	for _, s := range spans {
		if _, known := t.numbers[s.key()]; !known && !s.empty() {
			t.numbers[s.key()], t.spans, t.cuts = len(t.spans), append(t.spans, s), append(t.cuts, s.from, s.to)
		}
	}
	slices.SortFunc(t.cuts, time.Time.Compare)
	t.cuts = slices.CompactFunc(t.cuts, time.Time.Equal)
	overlaps := 0
	for _, s := range t.spans {
		overlaps += t.pieceAt(s.to) - t.pieceAt(s.from)
	}
	if overlaps > maxOverlaps {
		return nil, tooLarge("kpi.windows_overlap")
	}
	return t, nil
}

func (t *timeline) pieceAt(cut time.Time) int {
	at, _ := slices.BinarySearchFunc(t.cuts, cut, time.Time.Compare)
	return at
}

// covered is the time that is in any span, in order.
func (t *timeline) covered() []span {
	var merged []span
	for _, s := range slices.SortedFunc(slices.Values(t.spans), func(a, b span) int { return a.from.Compare(b.from) }) {
		if last := len(merged) - 1; last >= 0 && !s.from.After(merged[last].to) {
			merged[last].to = later(merged[last].to, s.to)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// split lists the days or months that have a cut inside them.
func (t *timeline) split(grain string) []span {
	var periods []span
	for _, cut := range t.cuts {
		if period := periodOf(grain, cut, 0); !period.from.Equal(cut) {
			periods = append(periods, period)
		}
	}
	return slices.CompactFunc(periods, func(a, b span) bool { return a.key() == b.key() })
}

// expand repeats each row of a query that has _piece for every _span that the piece is in.
func (t *timeline) expand(pieces string) string {
	var firsts, ends []int
	uncut := true
	for _, s := range t.spans {
		firsts, ends = append(firsts, t.pieceAt(s.from)), append(ends, t.pieceAt(s.to))
		uncut = uncut && ends[len(ends)-1] == firsts[len(firsts)-1]+1
	}
	// Most often each span is one piece. A join would then take longer to plan than the rest takes to run.
	if uncut {
		return fmt.Sprintf("(SELECT *, transform(_piece, %s, range(toUInt32(%d)), toUInt32(0)) AS _span FROM (%s))", numbers(firsts, "UInt32"), len(firsts), pieces)
	}
	return fmt.Sprintf(`(SELECT * FROM (%s) AS _pieces
  INNER JOIN (SELECT _span, arrayJoin(range(_first, _end)) AS _part FROM system.one
    ARRAY JOIN range(%d) AS _span, %s AS _first, %s AS _end) AS _spans ON _piece = _part)`,
		pieces, len(t.spans), numbers(firsts, "UInt32"), numbers(ends, "UInt32"))
}
