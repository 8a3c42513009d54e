// Package intake finds what is new in a feed's source, be that files, a table, a pulled source or a spool, and makes batches of it.
package intake

import (
	"cmp"
	"context"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/transform"
)

// Request is what a person or a schedule wants of a feed's source. Its zero value takes what is new.
type Request struct {
	// Paths names files, which are loaded in place of the source. An empty list stands for all of the source's files.
	Paths []string
	// Anew reads all again, whatever the position says, and Span only the rows whose cursor lies in it.
	Anew bool
	Span *database.Span
	// SkipLost goes on with a topic that has dropped messages.
	SkipLost bool
	// Repair loads whatever DW lacks or has wrong.
	Repair *Damage
	// Editing has a dictionary's edits as a person is changing them.
	Editing *[]control.Edit
	// NoNewOrphans refuses an edit that takes the parent from an entry of a hierarchy, or gives it one that is not there.
	NoNewOrphans bool
	Day
}

// Day is the business date of a run. Its zero value has none.
type Day struct {
	// Date, as 2024-03-05, dates a snapshot of a table or a query, and a named file whose path has none.
	Date string
	// Only leaves the deliveries of other dates alone.
	Only bool
}

// Damage is what a comparison with the source has found.
type Damage struct {
	// Corrupt is set when DW does not hold what was loaded into it.
	Corrupt bool
	// Kept counts the rows that the source no longer has.
	Kept int64
}

// asked tells whether a person wants this, so that what was set aside is taken again.
func (r Request) asked() bool {
	return r.Paths != nil || r.Anew || r.Span != nil || r.SkipLost || r.Repair != nil
}

// Intake loads feeds from their sources.
type Intake struct {
	Pipeline pipeline.Pipeline
	Remarks  *Remarks
}

// Load gives the batches that it made, and those that are still held.
func (i Intake) Load(ctx context.Context, c *feedtx.Locked, plan *transform.Plan, request Request) ([]*control.Batch, error) {
	source, err := sourceOf(c.Reader.Project, c.Feed, request)
	if err != nil {
		return nil, err
	}
	in := i.start(c, plan, request)
	err = source.load(ctx, in)
	return in.batches, err
}

// Everything hands use all that the source has now, to compare DW with.
func (i Intake) Everything(ctx context.Context, c *feedtx.Locked, plan *transform.Plan, use func(Listing) error) error {
	source, err := sourceOf(c.Reader.Project, c.Feed, Request{})
	if err != nil {
		return err
	}
	return source.everything(ctx, i.start(c, plan, Request{}), use)
}

// intake is one feed's part of a run.
type intake struct {
	request  Request
	asked    bool
	locked   *feedtx.Locked
	feed     *project.Feed
	control  *control.Store
	plan     *transform.Plan
	pipeline pipeline.Pipeline
	batches  []*control.Batch
	// inbox is set while the source is files.
	inbox    *inbox
	remarks  *Remarks
	remarked []string
}

func (i Intake) start(c *feedtx.Locked, plan *transform.Plan, request Request) *intake {
	// A table has no file that a person could name, so naming its date asks for it.
	asked := request.asked() || request.Only && c.Feed.ByDate() && c.Feed.Source.FromDatabase()
	return &intake{request: request, asked: asked, locked: c, feed: c.Feed, control: c.Control, plan: plan, pipeline: i.Pipeline, remarks: i.Remarks}
}

// run sends one batch through the pipeline.
func (in *intake) run(ctx context.Context, batch *control.Batch, request pipeline.Request) (pipeline.Outcome, error) {
	request.Editing, request.NoNewOrphans = in.request.Editing, in.request.NoNewOrphans
	outcome, err := in.pipeline.Run(ctx, in.locked, batch, in.plan, request)
	if outcome.Batch != nil {
		in.batches = append(in.batches, batch)
	}
	return outcome, err
}

// load takes the files as one batch, unless it gives those that must be taken alone.
func (in *intake) load(ctx context.Context, files []*candidate, fingerprint string) (bad []uint32, err error) {
	if in.inbox != nil {
		if err := in.inbox.fetchAll(ctx, files); err != nil {
			return nil, err
		}
	}
	o := pipeline.Request{OfFiles: in.inbox != nil}
	entries := make([]*control.File, len(files))
	for i, file := range files {
		if err := file.readControlTotals(ctx, in.feed); err != nil {
			return nil, err
		}
		if len(file.replaces) == 0 {
			o.Hold = cmp.Or(o.Hold, file.hold)
		}
		entries[i], o.Inputs = new(file.entry), append(o.Inputs, file.input)
		for _, old := range file.replaces {
			if in.feed.Resent == project.ResentReplace {
				o.Withdrawn = append(o.Withdrawn, control.Dependency{File: uint32(i), On: old.Place()})
			} else {
				o.Hold = message.Text("gate.name_resent", "batch", old.Batch, "file", old.Name)
			}
		}
	}
	batch := in.locked.NewBatch(control.KindLoad, in.feed.BatchMode(), entries...)
	batch.Fingerprint = fingerprint
	outcome, err := in.run(ctx, batch, o)
	return outcome.BadFiles, err
}
