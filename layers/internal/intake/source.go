package intake

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/pipeline"
)

// source is one kind of place that rows come from.
type source interface {
	// load takes what the request asks for, in as many batches as that needs.
	load(ctx context.Context, in *intake) error
	// everything hands use all that the source has now.
	everything(ctx context.Context, in *intake, use func(Listing) error) error
}

// positioned is a source in which a feed stands somewhere.
type positioned interface {
	status(ctx context.Context, p *project.Project, store *control.Store, feed *project.Feed, position string) (string, error)
}

// Listing is all that a source has.
type Listing struct {
	Files  []*control.File
	Inputs []ingest.Input
	// Tagged is set if each record that the next run would read has a tag. Otherwise that goes by the register of files.
	Tagged bool
	// ReportsDeletes is set if a merge learns of the rows that leave the source.
	ReportsDeletes bool
}

// listingOf leaves out the files that repeat another's content.
func listingOf(files ...*candidate) (l Listing) {
	for _, file := range files {
		if !slices.ContainsFunc(l.Files, func(other *control.File) bool {
			return other.SHA256 == file.entry.SHA256 && other.Details.Delivery.PathValues == file.values()
		}) {
			l.Files, l.Inputs = append(l.Files, &file.entry), append(l.Inputs, file.input)
		}
	}
	return l
}

// sourceOf is the one place that tells the kinds apart. It refuses a request that the feed's kind cannot serve.
func sourceOf(p *project.Project, feed *project.Feed, request Request) (source, error) {
	spooled, err := stream.Spooled(p, feed)
	pulls, reads := feed.Source.HasMessages() && !spooled, feed.Source.FromDatabase()
	switch {
	case request.Paths != nil, request.Repair != nil && !reads:
		return fileSource{}, nil
	case request.SkipLost && (!pulls || feed.Source.Topic == ""):
		return nil, project.Usage("load.no_topic", "feed", feed.Name)
	case !reads && (request.Span != nil || request.Anew && !pulls):
		return nil, project.Usage("load.no_table", "feed", feed.Name)
	case feed.Gathered():
		return branchSource{}, nil
	case err != nil:
		return nil, err
	case spooled:
		return spoolSource{}, nil
	case pulls:
		return pulledSource{openerOf(&feed.Source)}, nil
	case feed.Base != nil:
		return madeSource((*intake).baseRows), nil
	case reads && feed.Dated():
		return datedTableSource{}, nil
	case reads:
		return tableSource{}, nil
	case feed.Rows != nil:
		return madeSource((*intake).inlineRows), nil
	}
	return fileSource{}, nil
}

// Check refuses a request that a feed's source cannot serve.
func (r Request) Check(p *project.Project, feed *project.Feed) error {
	_, err := sourceOf(p, feed, r)
	return err
}

// Status connects to a feed's source, and says where the feed stands in it. It fails where a run would stop, and is empty for a source that has no position.
func Status(ctx context.Context, p *project.Project, store *control.Store, feed *project.Feed) (string, error) {
	source, err := sourceOf(p, feed, Request{})
	incremental, ok := source.(positioned)
	if !ok {
		return "", err
	}
	state, err := store.Feed(ctx, feed.Name)
	if err != nil {
		return "", err
	}
	return incremental.status(ctx, p, store, feed, state.Snapshot.Position)
}

// branchSource is head office's: its rows come in bundles.
type branchSource struct{}

func (branchSource) load(_ context.Context, in *intake) error {
	in.locked.Notify("load.from_branches")
	return nil
}

func (branchSource) everything(_ context.Context, in *intake, _ func(Listing) error) error {
	return pipeline.RefuseDerived(in.feed)
}
