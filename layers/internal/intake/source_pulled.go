package intake

import (
	"context"
	"fmt"
	"iter"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/ingest/kafka"
	"github.com/decant-etl/decant/ingest/pull"
	"github.com/decant-etl/decant/ingest/search"
	"github.com/decant-etl/decant/ingest/webapi"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// openerOf registers the pulled sources.
func openerOf(source *project.Source) pull.Opener {
	switch {
	case source.Index != "":
		return search.Open
	case source.API != "":
		return webapi.Open
	}
	return kafka.Open
}

// pulledSource is a Kafka topic, an index or an API.
type pulledSource struct{ open pull.Opener }

func (pulledSource) everything(_ context.Context, in *intake, _ func(Listing) error) error {
	return project.Usage("reconcile.source_unsupported", "feed", in.feed.Name)
}

func (s pulledSource) status(ctx context.Context, p *project.Project, store *control.Store, feed *project.Feed, position string) (string, error) {
	source, err := s.open(ctx, pull.Request{Project: p, Feed: feed, Position: position, Memory: store, Notice: func(string) {}})
	if err != nil {
		return "", err
	}
	defer source.Close()
	return source.Status(ctx)
}

// load loads what is waiting at the source, in as many batches as its size calls for.
func (s pulledSource) load(ctx context.Context, in *intake) error {
	request := pull.Request{Anew: in.request.Anew, SkipLost: in.request.SkipLost}
	return in.takeChunks(ctx, func(t *chunkIntake) error {
		standing, err := in.standing(ctx, database.Request{})
		if err != nil {
			return err
		}
		request.Project, request.Feed, request.Secret, request.Memory = in.locked.Reader.Project, in.feed, in.locked.Reader.Secrets.Hash, in.control
		request.Position, request.Salt = standing.Position, standing.Salt
		request.Notice = func(notice string) { t.notices = append(t.notices, notice) }
		source, err := s.open(ctx, request)
		if err != nil {
			return err
		}
		defer source.Close()
		t.name = source.Name()
		for going := true; going && err == nil; {
			going, err = t.takeMessages(ctx, source)
		}
		return err
	})
}

// takeMessages waits for a first message before it opens a batch, so that a source with nothing new, or out of reach, costs the stores nothing.
func (t *chunkIntake) takeMessages(ctx context.Context, source pull.Source) (more bool, err error) {
	p := &pulledChunk{mode: t.in.feed.Load}
	var stop func()
	p.next, stop = iter.Pull(func(yield func(*ingest.Message) bool) {
		p.end, p.failure = source.Read(ctx, func(message *ingest.Message) error {
			if !yield(message) {
				return context.Canceled
			}
			return nil
		})
	})
	defer stop()
	p.first, _ = p.next()
	if p.failure != nil {
		return false, fmt.Errorf("%s: %w", t.name, p.failure)
	}
	going, err := t.takeChunk(ctx, p)
	return going && p.end.More, err
}

// pulledChunk is one Read of a pull.Source, which has been begun.
type pulledChunk struct {
	mode    project.Mode
	first   *ingest.Message
	next    func() (*ingest.Message, bool)
	end     pull.End
	failure error
}

func (p *pulledChunk) Input() ingest.Input {
	return ingest.Input{Messages: func(_ context.Context, emit func(*ingest.Message) error) error {
		for message := p.first; message != nil; message, _ = p.next() {
			if err := emit(message); err != nil {
				return err
			}
		}
		return p.failure
	}}
}

// Empty is false for a whole source that has come to have nothing, since that empties the feed.
func (p *pulledChunk) Empty() bool { return p.first == nil && !p.mode.Whole() }

func (p *pulledChunk) Mode() project.Mode { return p.mode }

func (p *pulledChunk) Deletes() *ingest.Input { return nil }

func (p *pulledChunk) Idle() bool { return p.end.Unchanged }

func (p *pulledChunk) Position() string { return p.end.Position }

func (p *pulledChunk) Repeats(position string) bool { return position == p.end.Position }

func (p *pulledChunk) Committed() {}
