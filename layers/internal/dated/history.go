package dated

import (
	"cmp"
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// timeline is one key of a history, from the first day that the batch speaks of.
//
// What each delivery said of the key is read back from the versions: a snapshot on a day that a version of its captures
// covers had that version's values, and any other lacked the key. Claims record the exceptions, and all that a delivery of changes said.
type timeline struct {
	*Resolver
	rows, versions []*Row
	// owners are the sets of captures that know the key.
	owners []project.Captures
	start  Day
	// by is the file of the batch that the changes are put down to.
	by uint32
}

// stretch is a version as it is to be. voucher has its values and its captures, and loaded is the batch's row that is stored for it.
type stretch struct {
	Span
	voucher, loaded *Row
}

func (r *Resolver) history(rows []*Row) {
	t := &timeline{Resolver: r, rows: rows, start: NoEnd}
	if r.loading != nil {
		t.start, t.owners = r.day(r.loading.Date), []project.Captures{r.loading.Captures}
	}
	for _, row := range rows {
		switch row.Kind {
		case Live:
			t.versions = append(t.versions, row)
		case Read:
			t.start, t.by = min(t.start, t.dayOf(row)), row.File
		}
		if captures := r.captures(row); row.Kind != Dead && !slices.Contains(t.owners, captures) {
			t.owners = append(t.owners, captures)
		}
	}
	slices.SortFunc(t.versions, func(a, b *Row) int { return cmp.Compare(a.From, b.From) })
	slices.Sort(t.owners)
	t.store(t.replay())
}

func (t *timeline) dayOf(row *Row) Day { return t.day(t.after.File(row.Origin).Date) }

// versionOn is the version that DW has for a day before the batch, or nil.
func (t *timeline) versionOn(day Day) *Row {
	at, _ := slices.BinarySearchFunc(t.versions, day, func(version *Row, day Day) int { return cmp.Compare(version.To, day) })
	if at < len(t.versions) && t.versions[at].covers(day) {
		return t.versions[at]
	}
	return nil
}

// next is the first day after another on which some captures have a delivery, or the day after NoEnd.
func (r *Resolver) next(captures project.Captures, after Day) Day {
	days := r.days[captures]
	if at, _ := slices.BinarySearch(days, after+1); at < len(days) {
		return days[at]
	}
	return NoEnd + 1
}

// SpanOf is that of a key which only this delivery has ever had.
func (r *Resolver) SpanOf(delivery project.PathValues) Span {
	day := r.day(delivery.Date)
	if r.feed.Changes {
		return Span{day, NoEnd}
	}
	return Span{day, r.next(delivery.Captures, day) - 1}
}

// turningDays lists those on which the key may change, with the batch's rows and the claims of each.
// On any other day, a delivery only says again what the one before it did.
func (t *timeline) turningDays() (days []Day, said map[Day][]*Row) {
	days, said = []Day{t.start}, map[Day][]*Row{}
	for _, row := range t.rows {
		if row.Kind == Live {
			days = append(days, row.From, row.To+1)
		} else if row.Kind == Read || row.Kind == Claimed && t.after.stands(row.Origin) {
			day := t.dayOf(row)
			days, said[day] = append(days, day), append(said[day], row)
		}
	}
	for _, day := range days {
		for _, captures := range t.owners {
			days = append(days, t.next(captures, day))
		}
	}
	days = slices.DeleteFunc(days, func(day Day) bool { return day < t.start || day > NoEnd })
	slices.Sort(days)
	return slices.Compact(days), said
}

// saying tells what the delivery of some captures says of the key on a day, and gives the row that says it, if one does.
// A day without a delivery says no more than a rejected row.
func (t *timeline) saying(captures project.Captures, day Day, said []*Row) (Saying, *Row) {
	ours := func(row *Row) bool { return t.captures(row) == captures }
	version := t.versionOn(day)
	if version != nil && !ours(version) {
		version = nil
	}
	row := top(said, func(a, b *Row) int {
		if t.feed.Changes {
			return t.inOrder(a, b)
		}
		return cmp.Or(cmp.Compare(b.Says, a.Says), t.inOrder(a, b))
	}, ours)
	isLoading := t.loading != nil && captures == t.loading.Captures && day == t.day(t.loading.Date)
	claimed := slices.ContainsFunc(said, func(row *Row) bool { return row.Kind == Claimed && ours(row) })
	switch {
	case row != nil && row.Kind == Claimed && row.Says == Has:
		return Has, cmp.Or(version, row)
	case row != nil && (row.Says == Has || t.feed.Changes || isLoading || claimed):
		return row.Says, row
	case t.feed.Changes || t.next(captures, day-1) != day:
		return Unreadable, nil
	case version == nil || isLoading:
		return Ends, nil
	}
	return Has, version
}

// replay goes through the days, judges the batch's rows, and gives the versions that come of all deliveries.
func (t *timeline) replay() (stretches []*stretch) {
	var open *stretch
	if version := t.versionOn(t.start - 1); version != nil {
		open = &stretch{Span: Span{version.From, NoEnd}, voucher: version}
		stretches = append(stretches, open)
	}
	days, said := t.turningDays()
	for _, day := range days {
		winner, ends := t.contest(day, said[day], open)
		if open != nil && (ends && winner == nil || winner != nil && !t.equal(winner, open.voucher)) {
			open.To, open = day-1, nil
		}
		if winner != nil && open == nil {
			open = &stretch{Span: Span{day, NoEnd}, voucher: winner}
			stretches = append(stretches, open)
		}
		old := t.versionOn(day)
		for _, row := range said[day] {
			if isSound(row) {
				t.judge(row, winner, old, open)
			}
		}
		if old != nil && open == nil && (day == t.start || slices.ContainsFunc(said[day], func(row *Row) bool { return row.Kind == Read })) {
			t.decide(Decision{Action: Deletes, Row: old, By: t.by})
			t.Deleted[t.by]++
		}
	}
	return stretches
}

// contest gives the row that wins a day, if any, and tells whether the open version's own captures end it.
// Of two deliveries that have the key, the later captures win, and the other's claim is recorded.
func (t *timeline) contest(day Day, said []*Row, open *stretch) (winner *Row, ends bool) {
	for _, captures := range t.owners {
		says, row := t.saying(captures, day, said)
		switch {
		case says == Has && winner != nil:
			t.lose(winner, row, day)
			winner = row
		case says == Has:
			winner = row
		case says == Ends && open != nil && t.captures(open.voucher) == captures:
			ends = true
		case says == Ends:
			if open != nil && row != nil && row.Kind == Read {
				t.Foreign++
			}
		case row != nil && row.Kind == Read && t.loading != nil:
			t.decide(as(Claims, row, row, t.by, Span{day, day}))
		}
	}
	return winner, ends
}

// lose keeps what a correction of the winner would need of a row.
func (t *timeline) lose(row, winner *Row, day Day) {
	if row.Kind == Read || winner.Kind == Read {
		t.Shared++
	}
	if row.Kind == Read {
		t.decide(as(SetsAside, row, row, t.by, Span{day, day}))
	}
	if row.Kind == Claimed || t.feed.Changes || row.Kind == Read && t.loading == nil {
		return
	}
	claim := as(Claims, row, row, t.by, Span{day, day})
	for _, file := range t.after.standing[t.captures(row)] {
		if t.day(file.Date) == day {
			claim.Origin = file.Place
		}
	}
	t.decide(claim)
}

func (t *timeline) judge(row, winner, old *Row, open *stretch) {
	switch {
	case row != winner:
		t.verdict(Duplicate, row, winner)
	case t.equal(row, old):
		t.verdict(Unchanged, row, old)
	case open.loaded != nil:
		t.verdict(Unchanged, row, open.loaded)
	default:
		if open.loaded = row; old != nil {
			t.verdict(Updates, row, old)
		}
	}
}

// store leaves the versions that stay as they are, and writes the others anew.
func (t *timeline) store(stretches []*stretch) {
	stays := map[*Row]bool{}
	for _, s := range stretches {
		if old := t.versionOn(s.From); t.equal(old, s.voucher) && old.Span == s.Span {
			stays[old] = true
			continue
		}
		if s.loaded != nil {
			if s.Span != t.SpanOf(t.after.File(s.loaded.Origin).PathValues) {
				t.decide(as(Places, s.loaded, s.loaded, t.by, s.Span))
			}
			continue
		}
		source := s.voucher
		if source.Kind != Live {
			source = storedWith(t.rows, source.Hash)
		}
		if source == nil {
			t.Lost++
		} else {
			t.decide(as(Copies, source, s.voucher, t.by, s.Span))
		}
	}
	for _, version := range t.versions {
		if !stays[version] && version.To >= t.start-1 {
			t.decide(Decision{Action: Tombstones, Row: version, By: t.by})
		}
	}
}
