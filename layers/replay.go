package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// Replay takes the open rejects that a filter keeps through the whole path again, as they are.
// With a file that ExportRejects wrote, it takes those in the file, as a person has corrected them.
// Dictionaries that have changed are loaded first, and their batches are returned too.
func (l *Loader) Replay(ctx context.Context, feed *project.Feed, filter RejectFilter, file string) ([]*control.Batch, error) {
	condition, err := filter.condition(feed, warehouse.Text)
	if err != nil {
		return nil, err
	}
	if feed.Dictionary {
		return nil, project.UsageError(fmt.Sprintf("%s is a dictionary, whose next load would take a replayed entry out again; mend its source, or use `decant dict set`", feed.Name))
	}
	if file != "" {
		if file, err = l.pathOf(file); err != nil {
			return nil, err
		}
	}
	return l.afterDictionaries(ctx, feed, func(ctx context.Context, c *custody) ([]*control.Batch, error) {
		if file == "" {
			return c.retry(ctx, condition, false)
		}
		cameBack, err := c.readCorrections(ctx, file)
		if err != nil {
			return nil, errors.Join(err, c.sweep(ctx))
		}
		c.scope = filter.Scope
		rejects := c.openRejects(c.snapshot()) + " AND " + condition
		batches, err := c.recycle(ctx, recycling{kind: control.KindReplay, rows: c.rejectsToRecycle(rejects, &cameBack), byHand: true})
		if len(batches) == 0 {
			err = errors.Join(err, c.sweep(ctx))
		}
		return batches, err
	})
}

func (c *custody) retry(ctx context.Context, condition string, unasked bool) ([]*control.Batch, error) {
	return c.recycle(ctx, recycling{kind: control.KindReplay, rows: c.rejectsToRecycle(c.retriable()+" AND "+condition, nil), unasked: unasked})
}

// retriable is a query for the open rejects that may be tried again unchanged.
// A row that a later one has overtaken is not among them.
func (c *custody) retriable() string {
	query := c.openRejects(c.snapshot())
	if c.feed.Load.LatestWins() {
		query += " AND class != '" + classDuplicate + "'"
	}
	return query
}

// afterDictionaries loads what is new for the dictionaries that a feed looks up, and then works on the feed.
func (l *Loader) afterDictionaries(ctx context.Context, feed *project.Feed,
	work func(context.Context, *custody) ([]*control.Batch, error),
) ([]*control.Batch, error) {
	batches, err := l.run(ctx, l.dictionariesOf(feed), nil)
	if err != nil || slices.ContainsFunc(batches, troubled) {
		l.notify(feed, "not changed: it waits for its dictionaries")
		return batches, err
	}
	err = l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		more, err := work(ctx, c)
		batches = append(batches, more...)
		return err
	})
	return batches, err
}
