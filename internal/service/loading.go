package service

import (
	"cmp"
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/approval"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

// making is change for work that makes batches. One that is held or has failed is a result, and no error.
// With an error, it still gives the batches that were made before.
func (a Batches) making(ctx context.Context, action, subject, detail string, work func(context.Context) ([]*control.Batch, error)) (*List[Batch], error) {
	var made []*control.Batch
	err := a.r.change(ctx, action, subject, detail, func(ctx context.Context) (err error) {
		made, err = work(ctx)
		return err
	})
	batches, unshown := a.shown(ctx, made)
	return &List[Batch]{Data: append([]Batch{}, batches...)}, cmp.Or(err, unshown)
}

// Run loads what is new for a feed or a dictionary. With a date, it takes only that business date.
func (a Batches) Run(ctx context.Context, name, date string) (*List[Batch], error) {
	feed, err := a.r.wholeFeed(access.Operator, name)
	if err != nil {
		return nil, err
	}
	if date, err = days.ParseOptional("date", date); err != nil {
		return nil, err
	}
	return a.making(ctx, "run", name, date, func(ctx context.Context) ([]*control.Batch, error) {
		return a.r.app.Loader.Afresh().On(layers.Day{Date: date, Only: date != ""}).Run(ctx, a.r.Project.WithCalendar(feed)...)
	})
}

// ReprocessStale mends a feed's rows that differ from what their lookups give now.
func (a Batches) ReprocessStale(ctx context.Context, name string) (*List[Batch], error) {
	feed, err := a.r.wholeFeed(access.Operator, name)
	if err != nil {
		return nil, err
	}
	return a.making(ctx, "reprocess", name, "stale", func(ctx context.Context) ([]*control.Batch, error) { return a.r.app.Loader.ReprocessStale(ctx, feed) })
}

// wholeBatch finds a batch for an operator who reaches all rows of its feed.
func (a Batches) wholeBatch(ctx context.Context, id int64) (*control.Batch, *project.Feed, error) {
	b, feed, err := a.batch(ctx, access.Operator, id)
	if err == nil {
		_, err = a.r.wholeFeed(access.Operator, b.Feed)
	}
	return b, feed, err
}

func (a Batches) onBatch(ctx context.Context, action string, id int64, detail string, approvable *approval.Action, work func(context.Context) (*control.Batch, error)) (*List[Batch], error) {
	b, _, err := a.wholeBatch(ctx, id)
	if err == nil && approvable != nil {
		approvable.Feed, approvable.Batch = b.Feed, id
		err = a.r.Approvals.divert(ctx, *approvable)
	}
	if err != nil {
		return nil, err
	}
	return a.making(ctx, action, fmt.Sprintf("batch %d of %s", id, b.Feed), detail, func(ctx context.Context) ([]*control.Batch, error) {
		changed, err := work(ctx)
		return []*control.Batch{changed}, err
	})
}

// Undo takes a batch back, or only its file of this name.
func (a Batches) Undo(ctx context.Context, id int64, file string) (*List[Batch], error) {
	return a.onBatch(ctx, "undo", id, file, &approval.Action{Name: approval.Undo, File: file},
		func(ctx context.Context) (*control.Batch, error) { return a.r.app.Loader.Undo(ctx, id, file) })
}

// Release publishes a held batch. With replace, it withdraws earlier files of the same names.
func (a Batches) Release(ctx context.Context, id int64, replace bool) (*List[Batch], error) {
	return a.onBatch(ctx, "release", id, fmt.Sprint("replace: ", replace), &approval.Action{Name: approval.Release, Replace: replace},
		func(ctx context.Context) (*control.Batch, error) { return a.r.app.Loader.Release(ctx, id, replace) })
}

// Discard ends a held batch.
func (a Batches) Discard(ctx context.Context, id int64) (*List[Batch], error) {
	return a.onBatch(ctx, "discard", id, "", nil, func(ctx context.Context) (*control.Batch, error) { return a.r.app.Loader.Discard(ctx, id) })
}
