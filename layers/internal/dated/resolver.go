package dated

import (
	"cmp"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Kind is where a Row is.
type Kind uint8

// The kinds, in rising rank.
const (
	// Dead is a row of DW that has a tombstone.
	Dead Kind = iota
	// Claimed is no row, but the record that a delivery had one for the key.
	Claimed
	Live
	// Read is a row of the batch.
	Read
)

// Saying is what a delivery says of a key.
type Saying uint8

// The sayings.
const (
	// Has gives the key's values.
	Has Saying = iota
	// Ends says that the key has gone.
	Ends
	// Unreadable is a rejected row: the key is there, with unknown values.
	Unreadable
)

// Row is one thing that is known of a key.
type Row struct {
	Kind Kind
	Says Saying
	control.Place
	Number uint64
	// Origin is the file of a load that vouches for the row, and OriginRow its place in that.
	Origin    control.Place
	OriginRow uint64
	Hash      uint64
	// Version is the value of the feed's `version`, or nil.
	Version *decimal.Decimal
	Span
	// Time is what a tombstone needs to find a row of DW.
	Time int64
}

// Action is what a Decision does with its row.
type Action uint8

// The actions.
const (
	// Unchanged, Duplicate and Updates are verdicts on a row of the batch.
	Unchanged Action = iota + 1
	Duplicate
	Updates
	// Places gives a loaded row another span than its delivery's.
	Places
	// SetsAside stores a row of the batch as a dead one, for a correction to bring back.
	SetsAside
	// Tombstones ends a row of DW, and Deletes says that no row takes its place.
	Tombstones
	Deletes
	// Copies stores a row of DW anew.
	Copies
	// Claims records what the row says.
	Claims
)

// Decision is one step towards what DW must hold of a key.
type Decision struct {
	Action Action
	Row    *Row
	// Met is the row that a verdict was found against, if any.
	Met *Row
	// By is the file of the batch whose undo takes the step back.
	By uint32
	// Origin and Span are those of what is stored.
	Origin    control.Place
	OriginRow uint64
	Span
}

// Findings sum up what a Resolver has met.
type Findings struct {
	// Deleted counts the keys that have gone, by the batch's files.
	Deleted map[uint32]int64
	// Revived counts the rows that an earlier delivery gave and that hold again, and Lost those of them that DW no longer has.
	Revived, Lost int64
	// OldestRevived is the first attempt that stored one of the dead rows which are copied, or 0.
	OldestRevived uint32
	// Foreign counts the marks of an end for a key that other captures have.
	Foreign int64
	// Shared counts the keys that two sets of captures have on one date.
	Shared int64
	// Crossed is set once a key was known under other captures too.
	Crossed      bool
	Dependencies map[control.Dependency]bool
}

// Resolver works out, one key at a time, what a batch makes of a feed whose rows rank by date.
// The outcome depends on the deliveries that stand, and not on the order in which they came.
type Resolver struct {
	Findings
	feed          *project.Feed
	before, after *Deliveries
	// loading is the delivery that the batch loads whole, if it does.
	loading *project.PathValues
	// days has those on which each set of captures has a delivery after the batch, in order.
	days  map[project.Captures][]Day
	dates map[string]Day
	// unowned are the captures of patterns that the feed no longer has. Any snapshot takes the place of their rows.
	unowned   map[project.Captures]bool
	decisions []Decision
}

// NewResolver is for a batch that turns some deliveries into others. A replay leaves them as they are.
func NewResolver(before, after *Deliveries, batch *control.Batch) *Resolver {
	r := &Resolver{
		Findings: Findings{Deleted: map[uint32]int64{}, Dependencies: map[control.Dependency]bool{}},
		feed:     after.feed, before: before, after: after,
		days: map[project.Captures][]Day{}, dates: map[string]Day{}, unowned: map[project.Captures]bool{},
	}
	if batch.Kind == control.KindLoad && LoadsWhole(r.feed) {
		r.loading = new(batch.Files[0].Details.Delivery.Delivery())
	}
	for captures, files := range after.standing {
		r.unowned[captures] = !r.feed.HasCaptures(captures)
		for i, file := range files {
			if i == 0 || file.Date != files[i-1].Date {
				r.days[captures] = append(r.days[captures], r.day(file.Date))
			}
		}
	}
	return r
}

func (r *Resolver) day(date string) Day {
	day, known := r.dates[date]
	if !known {
		day = DayOf(date)
		r.dates[date] = day
	}
	return day
}

// Resolve takes all that is known of one key. Its decisions are good until the next call.
// A sound row of the batch that gets no verdict is loaded.
func (r *Resolver) Resolve(rows []*Row) []Decision {
	r.decisions = r.decisions[:0]
	for _, row := range rows {
		r.Crossed = r.Crossed || r.captures(row) != r.captures(rows[0]) || r.loading != nil && r.captures(row) != r.loading.Captures
	}
	if r.feed.Load == project.SCD2 {
		r.history(rows)
	} else {
		r.latest(rows)
	}
	return r.decisions
}

func (r *Resolver) captures(row *Row) project.Captures { return r.after.File(row.Origin).Captures }

// inOrder compares two rows by their places in the source.
func (r *Resolver) inOrder(a, b *Row) int {
	return cmp.Or(r.after.compare(r.after.File(a.Origin), r.after.File(b.Origin)), cmp.Compare(a.OriginRow, b.OriginRow),
		cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Attempt, b.Attempt))
}

func (r *Resolver) decide(d Decision) {
	if r.decisions = append(r.decisions, d); d.Action == Copies && d.Row.Kind == Dead {
		r.OldestRevived = min(cmp.Or(r.OldestRevived, d.Row.Attempt), d.Row.Attempt)
	}
}

func (r *Resolver) verdict(action Action, row, met *Row) {
	r.decide(Decision{Action: action, Row: row, Met: met, By: row.File})
}

// as is a decision that stores a row under the origin of what vouches for it.
func as(action Action, row, voucher *Row, by uint32, span Span) Decision {
	return Decision{Action: action, Row: row, By: by, Origin: voucher.Origin, OriginRow: voucher.OriginRow, Span: span}
}

// storedWith finds the newest row of DW, live or dead, that has some values.
func storedWith(rows []*Row, hash uint64) (found *Row) {
	for _, row := range rows {
		if (row.Kind == Live || row.Kind == Dead) && row.Hash == hash && (found == nil || cmp.Or(cmp.Compare(row.Kind, found.Kind), cmp.Compare(row.Attempt, found.Attempt)) > 0) {
			found = row
		}
	}
	return found
}

// top is the highest of the wanted rows, or nil.
func top(rows []*Row, compare func(a, b *Row) int, wanted func(*Row) bool) (best *Row) {
	for _, row := range rows {
		if wanted(row) && (best == nil || compare(row, best) > 0) {
			best = row
		}
	}
	return best
}

func isSound(row *Row) bool { return row.Kind == Read && row.Says == Has }
