package database

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/internal/window"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Chunk is the rows of one batch.
type Chunk struct {
	mode    project.Mode
	reading *Reading
	// conditions each pick some of the rows; an empty one picks all.
	conditions []string
	// again is set when the rows may be those that the last run read.
	again   bool
	changes *changes
	end     position
	idle    bool
}

// Mode is how the rows are loaded, which is not always the feed's own way.
func (p *Chunk) Mode() project.Mode { return p.mode }

// Empty tells, before any is read, that there are no rows.
func (p *Chunk) Empty() bool { return len(p.conditions) == 0 }

// Idle tells, once Input has been read, that no row was new.
func (p *Chunk) Idle() bool { return p.idle }

// Position is where the source stands once Input has been read. It is empty if it has not moved, as after a Span.
func (p *Chunk) Position() string {
	if p.reading.Span != nil {
		return ""
	}
	return p.end.String()
}

// Repeats tells, once Input has been read, whether the batch that ended at a position read the same.
func (p *Chunk) Repeats(position string) bool {
	earlier, _ := parsePosition(position)
	return earlier.Read != "" && earlier.Read == p.end.Read && earlier.Source == p.end.Source
}

// Committed says that the ledger has the chunk's position.
func (p *Chunk) Committed() {
	if p.reading.Span == nil {
		p.reading.at, p.reading.committed = p.end, p.end
	}
}

// Input gives the rows that are new or may have changed.
func (p *Chunk) Input() ingest.Input { return ingest.Input{Records: p.read} }

func (p *Chunk) read(ctx context.Context, emit func(*ingest.Record) error) error {
	r := p.reading
	last, err := r.recall(ctx)
	if err != nil {
		return err
	}
	next, flag := last, ""
	if p.again {
		next = &window.Window{}
	}
	if r.cursor != nil && r.Span == nil {
		flag = r.cursor.from(p.end.Low)
	}
	records, tracks, remembers := r.recorder(), r.follower == nil && r.Span == nil, r.remembers()
	var read window.Digest
	for _, condition := range p.conditions {
		err := r.scan(ctx, condition, flag, func(cells [][]byte) error {
			hash := r.hasher.hash(cells)
			read.Add(hash)
			if tracks && flagged(flag, cells) {
				p.end.Window.Add(hash)
				if remembers {
					next.Add(hash)
				}
			}
			if p.again && last.Take(hash) {
				return nil
			}
			return emit(records.next(cells))
		})
		if err != nil {
			return err
		}
	}
	p.end.Salt, p.end.Read = r.Salt, read.String()
	if p.changes != nil {
		p.end.Read += " of " + p.changes.identity
	} else if r.Anew {
		p.end.Read += fmt.Sprintf(" from %.100s", p.end.Mark)
	}
	p.end.All = ""
	if r.follower != nil && slices.Equal(p.conditions, []string{""}) {
		p.end.All = read.String()
	}
	same := r.Salt == r.at.Salt && (p.again && read == r.at.Window || p.end.All != "" && p.end.All == r.at.All)
	p.idle = same || records.record.Line == 0 && (p.again && !p.mode.Whole() || r.Span != nil)
	if p.again && !p.idle && r.keyless() && last.Len() < r.at.Window.Rows {
		return r.wouldDouble(message.Text("database.overlap_too_large", "rows", r.at.Window.Rows))
	}
	if !tracks {
		return nil
	}
	return r.remember(ctx, next, p.end.Window)
}

// Deletes has a record for each key that has changed, or is nil. Those that Input does not give are gone from the source.
func (p *Chunk) Deletes() *ingest.Input {
	if p.changes == nil || p.Empty() {
		return nil
	}
	r := p.reading
	return &ingest.Input{Name: r.Name, Records: func(ctx context.Context, emit func(*ingest.Record) error) error {
		records, cells, places := r.recorder(), make([][]byte, len(r.selected)), r.keyCells()
		return p.changes.keys(ctx, func(key [][]byte) error {
			for i, at := range places {
				cells[at] = key[i]
			}
			return emit(records.next(cells))
		})
	}}
}
