package quality

import (
	"cmp"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// input is what a source gave at one time: a file, or all files of a snapshot.
type input struct {
	control.FileAccount
	// day is its business date, or else that of its load.
	day string
	// inForce is false once a correction or a newer snapshot has taken its place.
	inForce bool
	// until is the last attempt before the next snapshot of its captures, and reread the last that read its kept copy again.
	until, reread uint32
	// replayed counts the rows that replays took to DW, and found those that DW and ODS_ERR still have in the range.
	replayed, found int64
}

// file is an input's own, or one that a replay or a reprocessing has made of its rows.
type file struct {
	*control.FileAccount
	input *input
	// fixed is set if all its rows were rejects once, and are counted as those.
	fixed bool
}

// ledger says which of a feed's stored rows count, and for which input.
type ledger struct {
	feed   *project.Feed
	files  map[control.Place]file
	folds  control.Folds
	inputs []*input
	held   []*control.FileAccount
	// snapshots has the inputs of each set of captures, oldest first.
	snapshots map[project.Captures][]*input
	// rewrites are the attempts that judged stored rows anew.
	rewrites []uint32
	// byInput is set if a row's day is that of its input.
	byInput bool
}

func newLedger(feed *project.Feed, accounts []*control.FileAccount, folds control.Folds, contents feedtable.Contents) *ledger {
	clock := feedtable.Declared(feed, feed.RowTime())
	l := &ledger{feed: feed, folds: folds, files: map[control.Place]file{}, snapshots: map[project.Captures][]*input{}}
	l.byInput = !feed.Gathered() && (feed.RowTime() == "" || clock != nil && clock.IsDate())
	for _, account := range accounts {
		switch {
		case account.Status == control.Held:
			l.held = append(l.held, account)
		case account.Attempt > contents.Mark || account.Attempt <= contents.Since:
		case account.Kind == control.KindLoad:
			account.Thinned = account.Thinned || account.Attempt < contents.Rebuild.Attempt
			l.files[account.Place] = file{FileAccount: account, input: l.inputOf(account)}
		case account.Lineage != nil:
			l.addSuccessor(account)
		}
	}
	for _, inputs := range l.snapshots {
		l.keepLatest(inputs)
	}
	return l
}

// fileAt is the file that has the accounts of a stored row. It has no input if none counts.
func (l *ledger) fileAt(place control.Place) file { return l.files[l.folds.Entry(place)] }

// hasSnapshots tells whether each input has all rows of its captures. A branch's bundles have only what changed.
func (l *ledger) hasSnapshots() bool { return l.feed.Snapshots() && !l.feed.Gathered() }

// compares tells whether a snapshot leaves the rows that it repeats where they are.
func (l *ledger) compares() bool { return l.hasSnapshots() && !l.feed.Load.Swaps() }

func (l *ledger) dayOf(account *control.FileAccount) string {
	return cmp.Or(account.Date, account.StartedAt.In(l.feed.Zone).Format(time.DateOnly))
}

func (l *ledger) inputOf(account *control.FileAccount) *input {
	if earlier := l.snapshots[account.Captures]; earlier != nil {
		last := earlier[len(earlier)-1]
		if last.Attempt == account.Attempt {
			last.Counts = last.Counts.Plus(account.Counts)
			return last
		}
		last.until = account.Attempt - 1
	}
	in := &input{FileAccount: *account, day: l.dayOf(account), inForce: account.Status == control.Published, until: ^uint32(0)}
	if l.inputs = append(l.inputs, in); l.hasSnapshots() {
		l.snapshots[account.Captures] = append(l.snapshots[account.Captures], in)
	}
	return in
}

func (l *ledger) addSuccessor(account *control.FileAccount) {
	in := l.fileAt(account.Lineage.Origin).input
	if in == nil {
		return
	}
	replay := account.Kind == control.KindReplay
	l.files[account.Place] = file{account, in, replay || l.fileAt(account.Lineage.Parent).fixed}
	in.Thinned = in.Thinned || account.Thinned
	if replay {
		in.replayed += account.Counts.Loaded + account.Counts.Unchanged
	} else if !slices.Contains(l.rewrites, account.Attempt) {
		l.rewrites = append(l.rewrites, account.Attempt)
	}
	if account.Lineage.Reread {
		in.reread = account.Attempt
	}
}

// keepLatest leaves one snapshot in force for each day. If the rows have days of their own, each snapshot repeats them, so it leaves just one.
func (l *ledger) keepLatest(inputs []*input) {
	latest := map[string]*input{}
	for _, in := range inputs {
		day := ""
		if l.byInput {
			day = in.day
		}
		switch other := latest[day]; {
		case !in.inForce:
		case other != nil && other.Date > in.Date:
			in.inForce = false
		default:
			if latest[day] = in; other != nil {
				other.inForce = false
			}
		}
	}
}

// snapshotAt is the input that stood for another's captures at the time of an attempt.
func (l *ledger) snapshotAt(other *input, attempt uint32) *input {
	inputs := l.snapshots[other.Captures]
	return inputs[slices.IndexFunc(inputs, func(in *input) bool { return attempt <= in.until })]
}
