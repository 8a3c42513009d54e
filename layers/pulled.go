package layers

import (
	"context"
	"fmt"
	"iter"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/ingest/kafka"
	"github.com/decant-etl/decant/ingest/pull"
	"github.com/decant-etl/decant/ingest/search"
	"github.com/decant-etl/decant/ingest/stream"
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

// Pulls tells whether a feed reads a Kafka topic, an index or an API.
func (l *Loader) Pulls(feed *project.Feed) bool {
	spooled, _ := stream.Spooled(l.project, feed) // a connection's fault is told when it is opened
	return feed.Source.HasMessages() && !spooled
}

// SkipLost goes on with a Kafka topic that has dropped messages before they were loaded. The batch has a notice of each gap.
func (l *Loader) SkipLost(ctx context.Context, feed *project.Feed) ([]*control.Batch, error) {
	if !l.Pulls(feed) || feed.Source.Topic == "" {
		return nil, project.UsageError(fmt.Sprintf("feed %q reads no Kafka topic", feed.Name))
	}
	return l.runPulled(ctx, feed, pull.Request{SkipLost: true})
}

func (l *Loader) runPulled(ctx context.Context, feed *project.Feed, request pull.Request) ([]*control.Batch, error) {
	return l.runAsked(ctx, feed, func(ctx context.Context, in *intake) error { return in.takePulled(ctx, request) })
}

func (l *Loader) pulledStatus(ctx context.Context, feed *project.Feed, position string) (string, error) {
	source, err := openerOf(&feed.Source)(ctx, pull.Request{Project: l.project, Feed: feed, Position: position, Memory: l.control, Notice: func(string) {}})
	if err != nil {
		return "", err
	}
	defer source.Close()
	return source.Status(ctx)
}

// takePulled loads what is waiting at the source, in as many batches as its size calls for.
func (in *intake) takePulled(ctx context.Context, request pull.Request) error {
	return in.takePortions(ctx, func(t *portionIntake) error {
		standing, err := t.standing(ctx, database.Request{}, t.plan)
		if err != nil {
			return err
		}
		request.Project, request.Feed, request.Secret, request.Memory = t.project, t.feed, t.secret, t.control
		request.Position, request.Salt = standing.Position, standing.Salt
		request.Notice = func(notice string) { t.notices = append(t.notices, notice) }
		source, err := openerOf(&t.feed.Source)(ctx, request)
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
func (t *portionIntake) takeMessages(ctx context.Context, source pull.Source) (more bool, err error) {
	p := &pulledPortion{mode: t.feed.Load}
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
	going, err := t.takePortion(ctx, p)
	return going && p.end.More, err
}

// pulledPortion is one Read of a pull.Source, which has been begun.
type pulledPortion struct {
	mode    project.Mode
	first   *ingest.Message
	next    func() (*ingest.Message, bool)
	end     pull.End
	failure error
}

func (p *pulledPortion) Input() ingest.Input {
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
func (p *pulledPortion) Empty() bool { return p.first == nil && !p.mode.Whole() }

func (p *pulledPortion) Mode() project.Mode           { return p.mode }
func (p *pulledPortion) Deletes() *ingest.Input       { return nil }
func (p *pulledPortion) Idle() bool                   { return p.end.Unchanged }
func (p *pulledPortion) Position() string             { return p.end.Position }
func (p *pulledPortion) Repeats(position string) bool { return position == p.end.Position }
func (p *pulledPortion) Committed()                   {}
