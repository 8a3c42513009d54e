package replay

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// Mend takes the stale rows of a query through the feed's present definition and dictionaries, as one batch. If a step reads
// a masked column, it reads their kept files again instead, and leaves the rows that have none.
//
// Unless a person has asked, there is no batch if it would turn away rows that another definition let in: the cause may be that change.
func (rp Replayer) Mend(ctx context.Context, rows string, asked bool) ([]*control.Batch, error) {
	c, r := rp.Locked, request{kind: control.KindReprocess, fingerprint: control.MendFingerprint}
	if transform.StepOnMasked(c.Feed) != "" {
		defer func() { _ = os.RemoveAll(c.UnsealedFolder()) }()
		successors, err := rp.successorsOf(ctx, rows)
		if err == nil {
			_, err = rp.reread(ctx, successors, &r)
		}
		if err != nil {
			return nil, err
		}
		rows += " AND 0"
	}
	if !asked {
		otherwise, err := c.Control.LastWithOtherVersion(ctx, c.Feed.Name, c.Feed.Version())
		if err != nil {
			return nil, err
		}
		r.accept = func(batch *control.Batch) bool {
			loses := slices.ContainsFunc(batch.Files, func(file *control.File) bool {
				return file.Lineage.Parent.Attempt <= otherwise && file.Counts.Rejected+file.Counts.Filtered > 0
			})
			if loses {
				c.Notify("stale.would_turn_away", "feed", c.Feed.Name)
			}
			return !loses
		}
	}
	r.rows = rp.rowsToReplay(rows, nil)
	return rp.run(ctx, r)
}

// Rematch replays the rows that a mend has turned away for want of an entry in one of some lookups. If none has one yet, there is no batch.
func (rp Replayer) Rematch(ctx context.Context, lookups []*project.Lookup) ([]*control.Batch, error) {
	mends, err := rp.Locked.Control.RejectingMends(ctx, rp.Locked.Feed.Name)
	if err != nil || len(mends) == 0 {
		return nil, err
	}
	rejects := fmt.Sprintf("%s AND _attempt IN (%s) AND class = '%s' AND arrayExists(_problem -> _problem.2 IN (%s), problems)",
		rp.retriable(), warehouse.List(mends, func(n uint32) string { return fmt.Sprint(n) }), feedtable.ClassUnmatched,
		warehouse.List(lookups, func(lookup *project.Lookup) string { return warehouse.Text(feedtable.LookupRule(lookup)) }))
	return rp.run(ctx, request{kind: control.KindReplay, fingerprint: control.MendFingerprint, rows: rp.rejectsToReplay(rejects, nil), unasked: true})
}
