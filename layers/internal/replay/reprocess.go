package replay

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/inputfile"
	"github.com/decant-etl/decant/layers/transform"
)

// Reprocess takes the rows and the open rejects of some days, both ends included, through the
// feed's present definition and dictionaries, as one batch. A file that has rows in those days and
// a kept copy is read again whole, apart from the lines that a person has corrected or dismissed.
func (rp Replayer) Reprocess(ctx context.Context, from, to time.Time) ([]*control.Batch, error) {
	feed, within := rp.Locked.Feed, func(time string) string { return feedtable.WithinDays(time, from, to) }
	if err := feedtable.RefuseArchived(feed, rp.Locked.Snapshot(), feedtable.Between(from, to)); err != nil {
		return nil, err
	}
	rows := rp.Locked.Tables.LiveRows(rp.Locked.Snapshot(), rp.Locked.Tables.StoredColumns()) + " AND " + rp.Locked.Tables.OnDays(from, to)
	dated := within(fmt.Sprintf("toTimeZone(ifNull(row_time, loaded_at), %s)", warehouse.Text(feed.Zone.String())))
	successors, err := rp.successorsOf(ctx, fmt.Sprintf("SELECT _attempt, _file FROM (%s) UNION ALL SELECT _attempt, _file FROM (%s AND %s)",
		rows, rp.Locked.Tables.OpenRejects(rp.Locked.Snapshot()), dated))
	if err != nil {
		return nil, err
	}
	r := request{kind: control.KindReprocess, fingerprint: control.ReprocessedFingerprint(from, to)}
	defer func() { _ = os.RemoveAll(rp.Locked.UnsealedFolder()) }()
	others, err := rp.reread(ctx, successors, &r)
	if err != nil {
		return nil, err
	}
	mine := " AND " + feedtable.Among("_attempt", "_file", others)
	if column := transform.StepOnMasked(feed); column != "" {
		if count, err := rp.Locked.Warehouse.Count(ctx, "("+rows+mine+")"); err != nil {
			return nil, err
		} else if count > 0 && len(r.files) == 0 {
			return nil, message.Error("load.reprocess_masked", "feed", feed.Name, "column", column)
		} else if count > 0 {
			rp.Locked.Notify("load.reprocess_partly", "rows", count, "column", column)
			r.fingerprint = ""
		}
		rows += " AND 0"
	}
	r.rows = rp.rowsToReplay(rows+mine, nil)
	if !feed.Ranks() {
		r.rows += " UNION ALL " + rp.rejectsToReplay(rp.retriable()+" AND "+dated+mine, nil)
		return rp.run(ctx, r)
	}
	// Such rows stay where they stand, while rejects must be ranked against them.
	batches, err := rp.run(ctx, r)
	if err != nil || len(batches) > 0 && batches[0].Status == control.Failed {
		return batches, err
	}
	replayed, err := rp.Rejects(ctx, dated)
	return append(batches, replayed...), err
}

// reread adds an input for each origin of these successors that has a kept copy. It returns the places that no such copy covers.
func (rp Replayer) reread(ctx context.Context, successors []*control.File, r *request) (others []control.Place, err error) {
	// Of a withdrawn file, DW has only the rows that others repeated.
	withdrawn, err := rp.Locked.Control.WithdrawnFiles(ctx, rp.Locked.Feed.Name)
	if err != nil {
		return nil, err
	}
	for _, successor := range successors {
		lineage := successor.Lineage
		if lineage.ByHand || rp.Locked.Feed.Ranks() || !inputfile.IsKept(rp.Locked, successor) || slices.Contains(withdrawn, lineage.Origin) {
			others = append(others, lineage.Parent)
		} else if !slices.ContainsFunc(r.files, func(file *control.File) bool { return file.Lineage.Origin == lineage.Origin }) {
			path, err := inputfile.Unseal(ctx, rp.Locked, successor)
			if err != nil {
				return nil, err
			}
			lineage.Parent, lineage.Reread = lineage.Origin, true
			r.files, r.inputs = append(r.files, successor), append(r.inputs, ingest.Input{Name: successor.Name, Path: path})
		}
	}
	return others, nil
}
