package dated

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shopspring/decimal"
	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/internal/testenv/daymodel"
)

// memory does with decisions what ClickHouse would.
type memory struct {
	mode   daymodel.Mode
	feed   *project.Feed
	files  []*control.DatedFile
	stored map[int][]*Row
}

func (m *memory) load(f daymodel.File) {
	values := project.PathValues{Date: fmt.Sprintf("2024-03-%02d", f.Day), Captures: project.Captures("branch=" + f.Branch), Revision: fmt.Sprint(f.Revision)}
	before, place := Of(m.feed, m.files), control.Place{Attempt: uint32(len(m.files) + 1)}
	if before.Outranks(values) != nil {
		return
	}
	var withdrawn []control.Dependency
	for _, old := range before.ReplacedBy(values) {
		withdrawn = append(withdrawn, control.Dependency{On: old.Place})
	}
	batch := &control.Batch{Kind: control.KindLoad, Files: []*control.File{{Details: control.Details{Delivery: control.Delivery{PathValues: values}}}}}
	after := before.With(place.Attempt, batch, withdrawn)
	resolver := NewResolver(before, after, batch)
	for key := range 5 {
		var read []*Row
		for i, line := range f.Rows {
			row := &Row{Kind: Read, Place: place, Number: uint64(i), Origin: place, OriginRow: uint64(i), Hash: uint64(line.Amount), Span: resolver.SpanOf(values)}
			if line.Rejected {
				row.Says = Unreadable
			} else if line.Amount == daymodel.Deleted {
				row.Says = Ends
			}
			if m.mode == daymodel.Versioned {
				row.Version = new(decimal.NewFromInt(int64(line.Amount)))
			}
			if line.Key == key && (!line.Rejected || m.feed.Snapshots()) {
				read = append(read, row)
			}
		}
		if rows := slices.Concat(m.stored[key], read); rows != nil {
			m.apply(key, read, resolver.Resolve(rows))
		}
	}
	m.files = after.files
}

func (m *memory) apply(key int, read []*Row, decisions []Decision) {
	store := func(kind Kind, d Decision) {
		row := *d.Row
		row.Kind, row.Origin, row.OriginRow, row.Span = kind, d.Origin, d.OriginRow, d.Span
		m.stored[key] = append(m.stored[key], &row)
	}
	turnedAway := map[*Row]bool{}
	for _, d := range decisions {
		switch d.Action {
		case Unchanged, Duplicate:
			turnedAway[d.Row] = true
		case Places:
			d.Row.Span = d.Span
		case Tombstones:
			d.Row.Kind = Dead
		case SetsAside:
			store(Dead, d)
		case Copies:
			store(Live, d)
		case Claims:
			store(Claimed, d)
		case Updates, Deletes:
		}
	}
	for _, row := range read {
		if row.Says == Has && !turnedAway[row] {
			store(Live, as(Places, row, row, 0, row.Span))
		}
		if !m.feed.Snapshots() {
			store(Claimed, as(Claims, row, row, 0, Span{}))
		}
	}
}

func (m *memory) facts() (facts []daymodel.Fact) {
	deliveries, zero := Of(m.feed, m.files), DayOf("2024-02-29")
	for key, rows := range m.stored {
		for _, row := range rows {
			fact := daymodel.Fact{Key: key, Amount: int(row.Hash)}
			if m.feed.Load != project.Merge {
				fact.Branch = deliveries.File(row.Origin).Captures.Values()["branch"]
			}
			if m.feed.Load == project.SCD2 {
				fact.From, fact.To = int(row.From-zero), int(row.To-zero)%int(NoEnd-zero)
			}
			if row.Kind == Live {
				facts = append(facts, fact)
			}
		}
	}
	return daymodel.Sorted(facts)
}

func TestEveryOrderOfArrivalEndsInTheModelsRows(t *testing.T) {
	for _, mode := range []daymodel.Mode{daymodel.Merge, daymodel.Versioned, daymodel.Sync, daymodel.History, daymodel.Changes} {
		feed := feedOf(t, mode.Definition("in"))
		for seed := range uint64(400) {
			random, m := rand.New(rand.NewPCG(seed, 18)), &memory{mode: mode, feed: feed, stored: map[int][]*Row{}}
			var files []daymodel.File
			for range 16 {
				f := daymodel.Random(random, mode, 3+int(seed%7), 4, []string{"A", "B", "C"}[:1+seed%3]...)
				if slices.ContainsFunc(files, func(old daymodel.File) bool { return old.Path() == f.Path() }) {
					continue
				}
				files = append(files, f)
				m.load(f)
				if got, want := m.facts(), daymodel.Facts(mode, files); !slices.Equal(got, want) {
					t.Fatalf("%s, seed %d, after %v\n got: %v\nwant: %v", mode, seed, files, got, want)
				}
			}
		}
	}
}

func feedOf(t *testing.T, definition string) *project.Feed {
	t.Helper()
	feed, err := testenv.New(t, testenv.Files{"feeds/a.yaml": definition}).Load().Feed("a")
	assert.NilError(t, err)
	return feed
}
