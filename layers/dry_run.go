package layers

import (
	"context"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/layers/internal/intake"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/rejects"
)

// Examples show what the batches of a dry run would have done.
type Examples struct {
	// Rejects are the first of each batch.
	Rejects map[*control.Batch][]*rejects.Reject
	// Differences are the first rows that each batch would add, change or remove.
	Differences map[*control.Batch][]*control.Difference
}

// DryRun gives work a Loader whose loads, replays and reprocessing of a feed go as far as the gate. They take no feed's lock,
// and write only scratch tables of their own. Their batches have the status DryRun, and a reason if they would be held.
func (l *Loader) DryRun(ctx context.Context, feed *project.Feed, work func(*Loader) error) (Examples, error) {
	if feed.Model != nil {
		return Examples{}, pipeline.RefuseDerived(feed)
	}
	dry := *l
	dry.intake.Pipeline = l.intake.Pipeline.DryRun()
	err := l.Feeds.DryRun(ctx, feed, func(feeds *feedtx.Manager) error {
		dry.Feeds = feeds
		return work(&dry)
	})
	return Examples(*dry.intake.Pipeline.Examples), err
}

// Preview loads a file into a feed of another project, on that project's own empty stores, and gives the Loader that can read the result.
// The feed's lookups find what l has published, and no source but the file is read.
func (l *Loader) Preview(ctx context.Context, p *project.Project, empty *stores.Stores, feed *project.Feed, file string) (*Loader, *control.Batch, error) {
	secrets, entries := l.Feeds.Reader.Secrets, map[string]string{}
	secrets.MaskKeyMissing = nil
	for _, needed := range feed.Needs() {
		ours, err := l.project.Feed(needed.Name)
		if err != nil {
			return nil, nil, err
		}
		contents, err := l.Feeds.Reader.Published(ctx, ours)
		if err != nil {
			return nil, nil, err
		}
		entries[needed.Name] = contents.Rows()
	}
	preview := newLoader(p, empty, secrets, feedtx.Options{Actor: l.Feeds.Options.Actor})
	preview.intake.Pipeline.Planner.Substitutes = entries
	preview.review = func(context.Context, *control.Effect) error { return nil } // its stores are scratch
	batches, err := preview.run(ctx, []*project.Feed{feed}, map[*project.Feed]intake.Request{feed: {Paths: []string{file}}})
	if err != nil {
		return nil, nil, err
	} else if len(batches) == 0 {
		return nil, nil, project.Usage("load.nothing_to_load", "feed", feed.Name)
	}
	return preview, batches[0], nil
}
