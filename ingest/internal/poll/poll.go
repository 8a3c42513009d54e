// Package poll finds what is new among the records of a source that is asked, run after run, for all from a cursor's value on.
package poll

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dchest/siphash"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/internal/window"
	"github.com/decant-etl/decant/ingest/pull"
	"github.com/decant-etl/decant/internal/base/message"
)

// Record is one that the source has given.
type Record struct {
	ingest.Message
	// ID tells the record from others of the same content, if the source can.
	ID     string
	Cursor Cursor
}

// position is what is committed with a batch.
type position struct {
	// Source changes when records that the cursor has passed might now be others.
	Source string `json:"source"`
	// Low is where the next run reads from.
	Low Cursor `json:"low,omitzero"`
	// Window sums up the records that the next run will meet again if nothing changes.
	Window window.Digest `json:"window,omitzero"`
	Salt   string        `json:"salt,omitempty"`
}

// entry is a record that the next run meets again, unless it starts above until.
type entry struct {
	hash  uint64
	until int64
}

// Poll is one run's read.
type Poll struct {
	pull.Request
	// Ordered says that records come by rising cursor, so that the cursor can move before the last has come.
	Ordered bool

	started time.Time
	// began is where the run started, and committed where its last batch ended.
	began, committed position
	earlier          *window.Window
	low              Cursor
	entries          []entry
	// pruned is set once entries lacks records above where the run began.
	pruned bool
	all    window.Digest
	// placed is set once a record has had a cursor.
	placed bool
}

// Begin starts from the request's position, if that is of the source which these settings name.
func Begin(ctx context.Context, r pull.Request, settings ...string) (*Poll, error) {
	p := &Poll{Request: r, started: time.Now()}
	if r.Position != "" {
		if err := json.Unmarshal([]byte(r.Position), &p.committed); err != nil {
			return nil, message.Error("database.position_unreadable", "cause", err)
		}
	}
	whole := r.Feed.Load.Whole()
	source := fmt.Sprintf("%016x", siphash.Hash(0, 0, fmt.Appendf(nil, "%q %q %t", settings, r.Feed.CursorField(), whole)))
	var err error
	p.began.Source = source
	switch {
	case r.Position == "":
	case p.committed.Source == source && !r.Anew:
		p.began = p.committed
	case p.committed.Source == source:
		err = r.WouldDouble(message.Text("cursor.resnapshot_hint"))
	case !r.Anew:
		err = r.WouldDouble(message.Text("cursor.source_changed"))
	}
	p.low = p.began.Low
	if err != nil || whole {
		return p, err
	}
	if p.earlier, err = window.Recall(ctx, r.Memory, r.Feed.Name, p.began.Window); err == nil && p.earlier.Len() < p.began.Window.Rows {
		err = r.WouldDouble(message.Text("cursor.too_many_undos"))
	}
	return p, err
}

// From is the lowest cursor that the run wants, or zero for all records.
func (p *Poll) From() Cursor { return p.began.Low }

// Status says where the next run starts.
func (p *Poll) Status() string {
	if p.From().Kind == "" {
		return message.Text("cursor.next_run_reads_all")
	}
	return message.Text("cursor.next_run_from", "cursor", p.Feed.CursorField(), "value", p.From().Text(p.Feed.Zone))
}

// Read gives one batch's worth of the new records among those of next, which ends with nil: io.EOF is also how a connection breaks.
func (p *Poll) Read(ctx context.Context, next func(context.Context) (*Record, error), emit func(*ingest.Message) error) (pull.End, error) {
	for size := int64(0); ; {
		record, err := next(ctx)
		if err != nil {
			return pull.End{}, err
		} else if record == nil {
			return p.finish(ctx, size > 0)
		}
		isNew, err := p.meet(record)
		if isNew && err == nil {
			size, err = size+int64(len(record.Body))+1, emit(&record.Message)
		}
		if err != nil {
			return pull.End{}, err
		}
		if size >= int64(p.Feed.Source.CutAt) && p.canCut() {
			return p.cut(ctx)
		}
	}
}

func (p *Poll) meet(record *Record) (isNew bool, err error) {
	hash := window.Hash(p.Secret, append([]byte(record.ID+"\x00"), record.Body...))
	p.all.Add(hash)
	if p.Feed.Load.Whole() {
		return true, nil
	}
	until := int64(math.MaxInt64)
	// A value of another kind than the cursor has been so far, such as a number among times, has no place in its order.
	if at := record.Cursor; at.Kind != "" && (p.low.Kind == "" || at.isTime() == p.low.isTime()) {
		p.placed = true
		if p.From().Kind != "" && at.Value < p.From().Value {
			return false, nil
		}
		low, err := at.Less(p.Feed)
		if err != nil {
			return false, err
		}
		until = at.Value
		if !at.after(p.started, p.Feed) && (p.low.Kind == "" || low.Value > p.low.Value) {
			p.low = low
		}
	}
	if p.entries = append(p.entries, entry{hash, until}); len(p.entries) >= 2*window.MaxRows {
		err = p.prune()
	}
	return !p.earlier.Take(hash), err
}

// prune forgets the records that the cursor has passed, and those for which there is no room.
func (p *Poll) prune() error {
	p.pruned = true
	p.entries = slices.DeleteFunc(p.entries, func(e entry) bool { return p.low.Kind != "" && e.until < p.low.Value })
	if len(p.entries) <= window.MaxRows {
		return nil
	}
	p.entries = p.entries[:window.MaxRows]
	return p.WouldDouble(message.Text("cursor.overlap_too_large", "limit", window.MaxRows))
}

// canCut tells whether a run that began again from here could tell all that has been loaded.
func (p *Poll) canCut() bool {
	if p.Feed.Load.Whole() {
		return false
	}
	return p.Ordered && p.low.Kind != "" || !p.pruned && int64(len(p.entries))+p.earlier.Len() <= window.MaxRows
}

func (p *Poll) cut(ctx context.Context) (pull.End, error) {
	low := p.From()
	if p.Ordered && p.low.Kind != "" {
		if err := p.prune(); err != nil {
			return pull.End{}, err
		}
		low = p.low
	}
	text, err := p.checkpoint(ctx, low, p.earlier.Untaken())
	return pull.End{Position: text, More: true}, err
}

// finish leaves the position alone when nothing was new, so that an answer that is empty by mistake makes it forget nothing.
func (p *Poll) finish(ctx context.Context, news bool) (pull.End, error) {
	if p.Feed.Load.Whole() {
		at := position{Source: p.began.Source, Window: p.all, Salt: p.Salt}
		return pull.End{Position: at.String(), Unchanged: at == p.began && !p.Anew && p.Position != ""}, nil
	}
	if field := p.Feed.CursorField(); field != "" && news && !p.placed {
		p.Notice(message.Text("cursor.not_moved", "field", field))
	}
	if !news && p.committed.Window == p.began.Window && (p.low == p.From() || p.all.Rows == 0) {
		return pull.End{}, nil
	}
	if err := p.prune(); err != nil {
		return pull.End{}, err
	}
	text, err := p.checkpoint(ctx, p.low, nil)
	return pull.End{Position: text}, err
}

// checkpoint saves the window of the entries and of further hashes, and gives the position that names it.
func (p *Poll) checkpoint(ctx context.Context, low Cursor, hashes []uint64) (string, error) {
	for _, e := range p.entries {
		hashes = append(hashes, e.hash)
	}
	at, kept := position{Source: p.began.Source, Low: low}, &window.Window{}
	for _, hash := range hashes {
		at.Window.Add(hash)
		kept.Add(hash)
	}
	inUse := p.committed.Window
	p.committed = at
	return at.String(), kept.Save(ctx, p.Memory, p.Feed.Name, at.Window, inUse)
}

func (p position) String() string {
	text, _ := json.Marshal(p) // every field is plain data
	return string(text)
}
