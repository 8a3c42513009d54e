package layers

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Repair reconciles a feed, and loads as a batch whatever DW lacks or has wrong.
func (l *Loader) Repair(ctx context.Context, feed *project.Feed) ([]*control.Batch, error) {
	found, err := l.Reconcile(ctx, feed, nil)
	if err != nil || found.Settled() {
		return nil, err
	}
	// A load believes the key table, so rows that were damaged behind its back are mended only by swapping all.
	swap := found.damaged || len(feed.Key) == 0
	if !feed.Source.FromDatabase() {
		return l.repairFromFiles(ctx, feed, found)
	}
	request := database.Request{Anew: true, Mode: project.Sync}
	switch {
	case swap && found.Rows[reasonKept] > 0:
		return nil, fmt.Errorf("feed %q can only be repaired by replacing all its rows, and that would lose the %d that the source no longer has",
			feed.Name, found.Rows[reasonKept])
	case swap || feed.Load == project.Replace:
		request.Mode = project.Replace
	case feed.Load == project.Append:
		request.Mode = project.Merge
	}
	return l.runTable(ctx, feed, request)
}

// repairFromFiles loads the files that match, also those that were undone or discarded.
func (l *Loader) repairFromFiles(ctx context.Context, feed *project.Feed, found *Reconciliation) ([]*control.Batch, error) {
	batches, err := l.run(ctx, []*project.Feed{feed}, map[*project.Feed][]string{feed: {}})
	if err == nil && (found.damaged || !slices.ContainsFunc(batches, func(b *control.Batch) bool { return b.Feed == feed.Name })) {
		err = fmt.Errorf("feed %q differs in files that are loaded already; undo their batches, and load them again", feed.Name)
	}
	return batches, err
}
