package service

import (
	"context"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Offers are what the asker can do with a batch as it stands, so that nobody is offered what must fail.
type Offers struct {
	Release, Discard, Undo bool
	// Withdraw is set if a release can withdraw earlier files of the same names, and UndoFile if one file can be undone alone.
	Withdraw, UndoFile bool
	// Reload names the files that can be loaded again.
	Reload []string
	// Unreleasable says why a held batch cannot be released.
	Unreleasable string
}

// MayChange tells whether the asker may load a feed, and decide on its batches.
func (a Batches) MayChange(name string) bool {
	_, err := a.r.wholeFeed(access.Operator, name)
	return err == nil
}

// Offers are empty for an asker who may only look.
func (a Batches) Offers(ctx context.Context, id int64) (o Offers, err error) {
	b, feed, err := a.batch(ctx, access.Regulator, id)
	if err != nil || !a.MayChange(b.Feed) {
		return o, err
	}
	if o.Reload, err = a.r.app.Loader.Reloadable(ctx, feed, b); err != nil {
		return o, err
	}
	inParts := !b.Mode.Whole() && b.Mode != project.SCD2
	o.Undo = b.Status == control.Published && feed.Model == nil && b.Kind != control.KindRebuild
	o.UndoFile = o.Undo && inParts && len(b.Files) > 1
	if b.Status != control.Held {
		return o, nil
	}
	reason, err := a.r.app.Loader.Unreleasable(ctx, feed, b)
	if o.Discard, o.Release = true, reason == nil; reason != nil {
		o.Unreleasable = reason.Error()
	}
	if err == nil && o.Release && inParts && b.Kind == control.KindLoad && len(feed.Source.Files) > 0 && (b.Mode != project.Merge || feed.ByDate()) {
		o.Withdraw, err = a.r.app.Loader.Withdraws(ctx, feed, b)
	}
	return o, err
}
