// Package pull is what the sources have in common whose messages Decant fetches, and whose position is committed with each batch.
package pull

import (
	"context"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/internal/window"
	"github.com/decant-etl/decant/internal/project"
)

// Source is one run's read of a topic, an index or an API.
type Source interface {
	// Name is what the ledger and the rejects call it.
	Name() string
	// Read gives one batch's worth of messages. It is called again only once that has been committed.
	Read(ctx context.Context, emit func(*ingest.Message) error) (End, error)
	// Status says where the feed stands, in place of any Read. It fails where a run would stop.
	Status(ctx context.Context) (string, error)
	Close()
}

// End is how a Read has ended.
type End struct {
	// Position is in the source's own words, and empty if it has not moved.
	Position string
	// More is set when the batch was cut at its size.
	More bool
	// Unchanged is set when a source that is loaded whole has just what it had the last time.
	Unchanged bool
}

// Opener makes a feed's source ready to be read.
type Opener func(ctx context.Context, r Request) (Source, error)

// Request says what to read, and from where.
type Request struct {
	Project *project.Project
	Feed    *project.Feed
	// Position is the last that was committed.
	Position string
	// Anew reads all that the source has, whatever Position says.
	Anew bool
	// SkipLost goes on where the source has dropped messages that were not read.
	SkipLost bool

	// Salt changes when the same records would now give other rows.
	Salt string
	// Secret keys the hashes that Memory keeps.
	Secret [16]byte
	Memory window.Memory
	// Notice takes what the feed's owner should know.
	Notice func(string)
}

// WouldDouble refuses to read messages again that only a key could tell from new ones. It is nil for a feed that has one.
func (r *Request) WouldDouble(cause string) error {
	if len(r.Feed.Key) > 0 || r.Feed.Load.Whole() {
		return nil
	}
	return project.Fault(r.Feed.At("source"), "source.would_double", "cause", cause)
}
