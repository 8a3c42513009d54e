package intake

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/pipeline"
)

// takeWhole loads all the files as the feed's new content, unless that was already decided on.
func (in *intake) takeWhole(ctx context.Context, files []*candidate) error {
	var contents []string
	files = slices.DeleteFunc(files, func(file *candidate) bool {
		repeated := slices.Contains(contents, file.content())
		if repeated {
			in.remark("load.skipped_copy", "file", file.entry.Name)
		} else {
			contents = append(contents, file.content())
		}
		return repeated
	})
	// A dictionary follows its definition and what it joins; a feed's rows stay as they were loaded.
	source := fmt.Sprint(contents, in.locked.Lock.State.Schema.Since)
	if in.feed.Dictionary {
		source += fmt.Sprint(in.feed.Version(), in.plan.Dictionaries)
	}
	outdated := in.outdated(files)
	source += outdated
	loads, err := in.control.SinceLastLoad(ctx, in.feed.Name)
	if err != nil {
		return err
	}
	fingerprintWith := func(edits []control.Edit) string {
		return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append([]byte(source), edits)))
	}
	fingerprint := fingerprintWith(feedtable.EditsOf(loads))
	if in.request.Editing != nil {
		if len(loads) == 0 || loads[0].Status != control.Published || loads[0].Fingerprint != fingerprint {
			return message.Error("dictionary.source_not_published", "dictionary", in.feed.Name)
		}
		return in.edit(ctx, files, loads[0], fingerprintWith(*in.request.Editing))
	}
	renewed := false
	for _, earlier := range loads {
		if earlier.Status != control.Held {
			continue
		}
		retried := earlier.Fingerprint != fingerprint || in.worthRetrying(earlier)
		if !retried && in.feed.Source.Control != "" {
			var held *control.Batch
			if held, err = in.control.Batch(ctx, earlier.ID); err == nil {
				retried, err = in.controlTotalsDiffer(ctx, held, files)
			}
		}
		if retried {
			renewed = renewed || earlier.Fingerprint == fingerprint
			err = in.supersede(ctx, earlier)
		}
		if err != nil {
			return err
		}
	}
	for _, earlier := range loads {
		switch {
		case earlier.Fingerprint != fingerprint:
		case earlier.Status == control.Held:
			in.batches = append(in.batches, earlier)
			return nil
		case earlier.Status == control.Published:
			if !in.feed.Dictionary || in.asked {
				in.remark("load.skipped_source", "batch", earlier.ID)
			}
			return nil
		case !in.asked && !renewed:
			in.remark("load.skipped_unpublished", "batch", earlier.ID, "status", earlier.Status)
			return nil
		}
	}
	rollback, err := in.wholeRollback(ctx, files)
	if err != nil {
		return err
	}
	files[0].hold = cmp.Or(rollback, outdated)
	_, err = in.load(ctx, files, fingerprint)
	return err
}

// edit merges the edits into a dictionary whose source is as at its last load. That is read again only if it has something
// to say: of an edit that is taken back, of rejects that an edit may settle, or of the date.
func (in *intake) edit(ctx context.Context, files []*candidate, last *control.Batch, fingerprint string) error {
	edits := *in.request.Editing
	reset := len(edits) == 0 || slices.ContainsFunc(last.Edits, func(old control.Edit) bool {
		return !slices.ContainsFunc(edits, func(edit control.Edit) bool { return edit.Hash == old.Hash })
	})
	if reset || last.Counts.Rejected > 0 || in.feed.Dated() || in.feed.Load != project.Sync {
		_, err := in.load(ctx, files, fingerprint)
		return err
	}
	batch := in.locked.NewBatch(control.KindLoad, project.Merge)
	batch.Fingerprint = fingerprint
	_, err := in.run(ctx, batch, pipeline.Request{Inputs: []ingest.Input{}})
	return err
}
