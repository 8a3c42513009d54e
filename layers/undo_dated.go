package layers

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/dated"
)

// refuseDated fails if a later batch of a dated feed was worked out with these files in place, in ways that no dependency records.
// It gives the later batches that remain to be looked at.
func refuseDated(ctx context.Context, c *feedtx.Locked, batch *control.Batch, files []uint32, later []*control.Batch) ([]*control.Batch, error) {
	known, err := c.Control.DatedFiles(ctx, c.Feed, 0)
	if err != nil {
		return nil, err
	}
	corrects := slices.ContainsFunc(known, func(old *control.DatedFile) bool { return old.WithdrawnBy == batch.ID })
	if len(files) < len(batch.Files) && (corrects || dated.LoadsWhole(c.Feed)) {
		return nil, message.Error("undo.whole_source", "batch", batch.ID)
	}
	if !dated.LoadsWhole(c.Feed) && (c.Feed.Load == project.Append || !corrects && batch.Kind == control.KindLoad) {
		return later, nil
	}
	// Each set of captures has rows of its own, as long as no key has passed from one to another, and no file of an older pattern had rows for all.
	shared := slices.ContainsFunc(known, func(old *control.DatedFile) bool {
		return old.Status == control.Published && !c.Feed.HasCaptures(old.Captures)
	})
	apart := func(b *control.Batch) bool {
		return dated.LoadsWhole(c.Feed) && !shared && b.Kind == control.KindLoad && b.Files[0].Details.Delivery.Date != "" && !b.Files[0].Details.Crossed
	}
	for _, listed := range slices.Backward(later) {
		other, err := c.Control.Batch(ctx, listed.ID)
		if err != nil {
			return nil, err
		}
		if !apart(batch) || !apart(other) || other.Files[0].Details.Delivery.Captures == batch.Files[0].Details.Delivery.Captures {
			return nil, message.Error("undo.later_batch", "batch", other.ID)
		}
	}
	return nil, nil
}
