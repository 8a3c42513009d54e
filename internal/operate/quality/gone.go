package quality

import (
	"cmp"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// gap is a reason why some lines may lack rows.
type gap struct {
	// first and last are periods, and captures those of the rows.
	first, last string
	captures    project.Captures
	note        string
	// rejects and accepted say which rows may be lacking.
	rejects, accepted bool
}

// countGone takes from the ledger what DW and ODS_ERR no longer have. Where that cannot tell the period or the group, it leaves a gap.
func (c counter) countGone() {
	s, l := c.sheet, c.ledger
	for _, in := range l.inputs {
		first, last := l.daysOf(in)
		if in.inForce && in.Purged && in.Counts.Rejected > 0 && !l.byInput && (first > s.To || last < s.From) && s.From <= l.dayOf(&in.FileAccount) {
			s.gaps[gap{first: s.periodOf(s.From), last: s.periodOf(s.To), captures: in.Captures, note: message.Text("quality.note_purged_days")}] = true
		}
		if !in.inForce || first > s.To || last < s.From {
			continue
		}
		var gone tally
		if in.Purged {
			gone = tally{rejectedRows: in.Counts.Rejected, purgedRejects: in.Counts.Rejected, duplicateRows: in.Counts.Duplicate, filteredRows: in.Counts.Filtered,
				fixedRejects: min(in.replayed, in.Counts.Rejected)}
			if !l.compares() {
				gone[unchangedRows] = in.Counts.Unchanged
			}
		}
		within, thinned := s.has(first) && s.has(last), l.thinned(in, c.snapshot.Removals > 0)
		if within && thinned && !l.feed.Gathered() {
			gone[loadedRows] = max(0, in.Counts.Read-in.found-gone.read())
			thinned = gone[loadedRows] > 0
		} else if l.feed.Gathered() { // a bundle's rows may have been taken back since
			gone, thinned = tally{}, slices.ContainsFunc(c.snapshot.Away(), s.hasMonth)
			within = false
		}
		values, known := s.captured(in.Captures)
		if within && s.periodOf(first) == s.periodOf(last) {
			if gone != (tally{}) {
				s.add(first, values, gone)
			}
			if known {
				continue
			}
		}
		g := gap{first: s.periodOf(max(first, s.From)), last: s.periodOf(min(last, s.To)), captures: in.Captures}
		if in.Purged && in.Counts.Read > in.Counts.Loaded+in.Counts.Unchanged || gone[unchangedRows] > 0 {
			g.note, g.rejects, g.accepted = message.Text("quality.note_purged"), in.Counts.Rejected > 0, true
			s.gaps[g] = true
		}
		if thinned {
			g.note, g.rejects, g.accepted = message.Text("quality.note_rows_gone"), false, true
			s.gaps[g] = true
		}
	}
	for _, held := range l.held {
		first, last := s.From, s.To
		if l.byInput {
			first, last = l.dayOf(held), l.dayOf(held)
		}
		if first <= s.To && last >= s.From {
			s.gaps[gap{first: s.periodOf(first), last: s.periodOf(last), captures: held.Captures, note: message.Text("quality.note_held", "batch", held.Batch)}] = true
		}
	}
	if l.feed.Gathered() {
		s.gaps[gap{first: s.periodOf(s.From), last: s.periodOf(s.To), note: message.Text("quality.note_gathered")}] = true
	}
}

// daysOf bounds the days of an input's rows.
func (l *ledger) daysOf(in *input) (first, last string) {
	const earliest, latest = "1900-01-01", "2299-12-31"
	switch {
	case l.byInput:
		return in.day, in.day
	case l.hasSnapshots():
		return earliest, latest
	case !in.HasDays:
		return earliest, in.StartedAt.In(l.feed.Zone).Format(time.DateOnly)
	}
	return cmp.Or(in.FirstDay, in.day), cmp.Or(in.LastDay, in.day)
}

// thinned tells whether DW may lack some of an input's rows. Those of a snapshot may lie in any earlier one.
func (l *ledger) thinned(in *input, anyRemoved bool) bool {
	if l.hasSnapshots() && !l.byInput { // its rows are the live ones
		return false
	}
	return in.Thinned || l.compares() && anyRemoved
}
