package layers

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// viewOf is the statement that shows a snapshot to readers. The view's comment is a digest of
// it, by which a view that has fallen behind the ledger is known.
func (t tables) viewOf(shape control.Shape, s control.Snapshot) (statement, digest string) {
	t.feed = storedFeed(t.feed, shape)
	query := t.liveRows(s, t.publishedColumns())
	types := joinEach(t.feed.Fields, func(field *project.Field) string { return columnDefinition(field, t.feed.Zone) })
	digest = fmt.Sprintf("mark %d, %.6x", s.Mark, sha256.Sum256([]byte(query+types)))
	return fmt.Sprintf("CREATE OR REPLACE VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (%s) COMMENT %s",
		t.view, query, warehouse.Text(digest)), digest
}

// show saves a snapshot, and replaces the views.
func (c *custody) show(ctx context.Context, s control.Snapshot) error {
	if err := c.save(ctx, s); err != nil {
		return err
	}
	return c.replaceViews(ctx)
}

// replaceViews shows readers the snapshot that is saved. The feed's own view comes last, so that it tells whether all are current.
func (c *custody) replaceViews(ctx context.Context) error {
	if err := c.showDerived(ctx); err != nil {
		return err
	}
	view, _ := c.viewOf(*c.lock.State.Shape, c.snapshot())
	return c.warehouse.Exec(ctx, view)
}

func (c *custody) showDerived(ctx context.Context) error {
	for _, derived := range c.options.Derived {
		if err := derived.Show(ctx, c.feed, c.snapshot()); err != nil {
			return err
		}
	}
	return nil
}
