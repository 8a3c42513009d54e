package dated

import (
	"cmp"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// contest is one key of a merge or a sync, in which a single row wins.
type contest struct {
	rows []*Row
	// live is DW's row. was is what vouched for that, and now what wins after the batch. Each may be nil.
	live, was, now *Row
	rank           func(a, b *Row) int
	// unrecorded is set if the live row is all that tells of its delivery's claim.
	unrecorded bool
}

func (r *Resolver) latest(rows []*Row) {
	c := &contest{rows: rows, live: top(rows, r.inOrder, func(row *Row) bool { return row.Kind == Live })}
	if r.feed.Load == project.Sync {
		r.rankSnapshots(c)
	} else {
		r.rankClaims(c)
	}
	var by uint32
	if read := top(rows, c.rank, isSound); read != nil {
		by = read.File
	}
	holder := r.settle(c, by)
	for _, row := range rows {
		if isSound(row) && row != holder && row != c.now {
			r.turnAway(c, row, holder)
		}
		for _, other := range []*Row{c.live, c.was, c.now} {
			if isSound(row) && other != nil && other.Place != row.Place {
				r.Dependencies[control.Dependency{File: row.File, On: other.Place}] = true
			}
		}
	}
}

// rankClaims is for a merge: the highest version wins, and then the latest date, among all that any standing file has said.
func (r *Resolver) rankClaims(c *contest) {
	c.unrecorded = c.live != nil
	for _, row := range c.rows {
		if row.Kind == Claimed && c.live != nil && row.Hash == c.live.Hash {
			row.Version, c.unrecorded = c.live.Version, false
		}
	}
	c.rank = func(a, b *Row) int {
		switch {
		case a.Version != nil && b.Version != nil:
			return cmp.Or(a.Version.Cmp(*b.Version), r.inOrder(a, b))
		case a.Version != nil:
			return 1
		case b.Version != nil:
			return -1
		}
		return r.inOrder(a, b)
	}
	counts := func(row *Row, d *Deliveries) bool {
		return (row.Kind == Claimed || row == c.live && c.unrecorded) && d.stands(row.Origin)
	}
	c.was = top(c.rows, c.rank, func(row *Row) bool { return counts(row, r.before) })
	c.now = top(c.rows, c.rank, func(row *Row) bool { return counts(row, r.after) || isSound(row) })
	switch {
	case c.was == nil && c.now == nil:
		c.was, c.now = c.live, c.live
	case c.live == nil && c.now == c.was: // the winner's row has since been rejected or given up, and so stands in no other's way
		c.was, c.now = nil, top(c.rows, c.rank, isSound)
	}
}

// rankSnapshots is for a sync: only the last delivery of each set of captures counts, and the latest of those wins.
func (r *Resolver) rankSnapshots(c *contest) {
	c.rank = func(a, b *Row) int {
		ours, theirs := r.captures(a), r.captures(b)
		return cmp.Or(cmp.Compare(r.after.Latest(ours).Date, r.after.Latest(theirs).Date), cmp.Compare(ours, theirs), cmp.Compare(a.Kind, b.Kind), r.inOrder(a, b))
	}
	rejected := slices.ContainsFunc(c.rows, func(row *Row) bool { return row.Says == Unreadable })
	sound := slices.ContainsFunc(c.rows, isSound)
	stays := func(live *Row) bool {
		captures := r.captures(live)
		return r.loading == nil || captures != r.loading.Captures && !r.unowned[captures] || rejected && !sound
	}
	counts := func(row *Row) bool {
		file := r.after.File(row.Origin)
		return isSound(row) || row.Kind == Live && stays(row) ||
			row.Kind == Claimed && file.Status == control.Published && file.Date == r.after.Latest(file.Captures).Date
	}
	c.was, c.now = c.live, top(c.rows, c.rank, counts)
	c.unrecorded = c.live != nil && c.now != nil && stays(c.live) && r.captures(c.live) != r.captures(c.now)
	if sound && slices.ContainsFunc(c.rows, func(row *Row) bool {
		return counts(row) && r.captures(row) != r.captures(c.now) && r.after.Latest(r.captures(row)).Date == r.after.Latest(r.captures(c.now)).Date
	}) {
		r.Shared++
	}
}

// equal tells whether one row can stand for another. In a sync, a row belongs to its captures.
func (r *Resolver) equal(a, b *Row) bool {
	return a != nil && b != nil && a.Hash == b.Hash && (r.feed.Load == project.Merge || r.captures(a) == r.captures(b))
}

// settle puts the winner into DW, and gives the row that then has its values, if any.
func (r *Resolver) settle(c *contest, by uint32) (holder *Row) {
	switch {
	case c.now == c.was:
		return c.live
	case r.equal(c.live, c.now):
		if c.now.Kind == Read {
			r.verdict(Unchanged, c.now, c.live)
		}
		return c.live
	}
	holder = top(c.rows, c.rank, func(row *Row) bool { return isSound(row) && r.equal(row, c.now) })
	if holder != nil {
		by = holder.File
	} else if c.now != nil {
		if holder = storedWith(c.rows, c.now.Hash); holder == nil {
			r.Lost++
		} else {
			r.decide(as(Copies, holder, c.now, by, Span{}))
			r.Revived++
		}
	}
	if c.live == nil {
		return holder
	}
	r.decide(Decision{Action: Tombstones, Row: c.live, By: by})
	if holder != nil && holder.Kind == Read {
		r.verdict(Updates, holder, c.live)
	} else {
		r.Deleted[by]++
	}
	if c.unrecorded {
		claim := as(Claims, c.live, c.live, by, Span{})
		if r.feed.Load == project.Sync {
			claim.Origin = r.after.Latest(r.captures(c.live)).Place
		}
		r.decide(claim)
	}
	return holder
}

// turnAway judges a sound row that has not won. If a correction could make it win, it is kept.
func (r *Resolver) turnAway(c *contest, row, holder *Row) {
	together := func(a, b *Row) bool {
		return a.Origin == b.Origin || r.feed.Load == project.Sync && r.captures(a) == r.captures(b)
	}
	leads := row == top(c.rows, c.rank, func(other *Row) bool { return isSound(other) && together(other, row) })
	if leads && holder == c.live && r.equal(row, holder) {
		r.verdict(Unchanged, row, holder)
		return
	}
	r.verdict(Duplicate, row, cmp.Or(holder, c.now))
	if !leads || together(row, c.now) {
		return
	}
	if holder == nil || holder.Hash != row.Hash {
		r.decide(as(SetsAside, row, row, row.File, Span{}))
	}
	if r.feed.Load == project.Sync {
		r.decide(as(Claims, row, row, row.File, Span{}))
	}
}
