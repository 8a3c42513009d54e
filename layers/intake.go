package layers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/ingest/pull"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// intake is one feed's part of a run.
type intake struct {
	*custody
	paths []string
	// asked is set when a person named the files, or asked for all of them.
	asked bool
	// retryOnly is set for a feed that is in the run only because its master has changed.
	retryOnly bool
	plan      *plan
	batches   []*control.Batch
	// inbox and remarked are set while the source is files.
	inbox    *inbox
	remarked []string
}

func (in *intake) take(ctx context.Context, c *custody) (err error) {
	in.custody = c
	if c.feed.Gathered() && !in.asked {
		c.notify(c.feed, "its rows come from the branches; `decant branch receive` applies their bundles")
		return nil
	}
	if in.plan, err = c.newPlan(ctx, c.feed); err != nil {
		return err
	}
	if err := in.retryUnmatched(ctx); err != nil || in.retryOnly {
		return err
	}
	if spooled, err := stream.Spooled(c.project, c.feed); err != nil && !in.asked {
		return err
	} else if spooled && !in.asked {
		return in.takeSpool(ctx)
	}
	if c.feed.Source.HasMessages() && !in.asked {
		return in.takePulled(ctx, pull.Request{})
	}
	if c.feed.Base != nil && !in.asked {
		return in.takeWhole(ctx, []*candidate{in.baseRows()})
	}
	if c.feed.Source.FromDatabase() && !in.asked {
		return in.takeTable(ctx, database.Request{})
	}
	if c.feed.Rows != nil && !in.asked {
		return in.takeWhole(ctx, []*candidate{inlineRows(c.feed)})
	}
	return in.takeFiles(ctx)
}

// load carries the files as one batch.
func (in *intake) load(ctx context.Context, files []*candidate, fingerprint string) error {
	if in.inbox != nil {
		if err := in.inbox.fetchAll(ctx, files); err != nil {
			return err
		}
	}
	o := order{ofFiles: in.inbox != nil}
	entries := make([]*control.File, len(files))
	for i, file := range files {
		if err := in.readPromise(ctx, file); err != nil {
			return err
		}
		if len(file.replaces) == 0 {
			o.hold = cmp.Or(o.hold, file.hold)
		}
		entries[i], o.inputs = new(file.entry), append(o.inputs, file.input)
		for _, old := range file.replaces {
			if in.feed.Resent == project.ResentReplace {
				o.withdrawn = append(o.withdrawn, control.Meeting{File: uint32(i), Met: old.Place()})
			} else {
				o.hold = fmt.Sprintf("batch %d loaded other content under the name %s; release adds these rows, and release --replace withdraws those",
					old.Batch, old.Name)
			}
		}
	}
	batch := in.newBatch(control.KindLoad, in.plan, entries)
	batch.Fingerprint = fingerprint
	err := in.carry(ctx, batch, in.plan, o)
	if _, split := errors.AsType[badFiles](err); !split && batch.Attempt != 0 {
		in.batches = append(in.batches, batch)
	}
	return err
}
