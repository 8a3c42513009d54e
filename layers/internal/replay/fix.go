package replay

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Faulty is a query for the rows of a period that a rule finds.
func Faulty(c *feedtx.Locked, rule *project.AuditRule, period *project.Period) string {
	t := c.Tables
	return fmt.Sprintf("SELECT * FROM (%s AND %s) WHERE %s", t.LiveRows(c.Snapshot(), t.StoredColumns()), t.OnDays(period.First, period.Last), rule.Find.SQL())
}

// Fix takes the faulty rows through the feed's whole path with the rule's fix, but for those that a published fix of this name has seen.
func (rp Replayer) Fix(ctx context.Context, name string, rule *project.AuditRule, period *project.Period) (*control.Batch, error) {
	rows := Faulty(rp.Locked, rule, period)
	done, err := rp.Locked.Control.LastFix(ctx, rp.Locked.Feed.Name, name)
	if err != nil {
		return nil, err
	}
	successors, err := rp.successorsOf(ctx, rows)
	if err != nil {
		return nil, err
	}
	var newer []control.Place
	for _, successor := range successors {
		if successor.Lineage.Origin.Attempt > done {
			newer = append(newer, successor.Lineage.Parent)
		}
	}
	batches, err := rp.run(ctx, request{kind: control.KindFix, fingerprint: name, rows: rp.rowsToReplay(rows+" AND "+feedtable.Among("_attempt", "_file", newer), rule.Fix)})
	if len(batches) == 0 {
		return nil, err
	}
	return batches[0], err
}
