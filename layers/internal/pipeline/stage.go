package pipeline

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// stageAll writes everything that publishing will attach.
func (a *attempt) stageAll(ctx context.Context) error {
	var turnedAway, same, updated uint64
	err := a.tx.Warehouse.One(ctx, fmt.Sprintf("SELECT countIf(_verdict <= %d), countIf(_verdict = %d), countIf(_verdict = %d) FROM %s",
		transform.Duplicate, transform.Unchanged, transform.Updates, a.sql.Verdicts), &turnedAway, &same, &updated)
	if err != nil {
		return err
	}
	if a.rowsBefore, err = a.judge.StageDeletes(ctx, updated > 0); err != nil {
		return err
	}
	inserts := map[warehouse.Table]func(into warehouse.Table) string{a.tables.Rows: a.sql.InsertRows}
	if len(a.tx.Feed.Key) > 0 {
		inserts[a.tables.Keys] = a.sql.InsertKeys
	}
	if turnedAway > 0 {
		inserts[a.tables.Rejects] = a.sql.InsertRejects
	}
	var statements []string
	for _, target := range []warehouse.Table{a.tables.Rows, a.tables.Keys, a.tables.Rejects} {
		insert, wanted := inserts[target]
		if !wanted {
			continue
		}
		staged, err := a.tx.Stage(ctx, target)
		if err != nil {
			return err
		}
		statements = append(statements, insert(staged))
	}
	group, together := errgroup.WithContext(a.sorting(ctx))
	for _, statement := range statements {
		group.Go(func() error { return a.tx.Warehouse.Exec(together, statement) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := a.judge.StageRanked(a.sorting(ctx)); err != nil {
		return err
	}
	if a.sql.Plan.Replaying {
		return a.closeReplayed(ctx)
	}
	// Where a date or a version decides, a replay can tell by itself whether a reject is out of date.
	if a.batch.Mode == project.Merge && !a.sql.Ranks() && (same > 0 && a.sql.Version() == "" || a.request.Deletes != nil) {
		return a.closeOvertaken(ctx)
	}
	return nil
}

// sorting has ClickHouse sort and write a large batch on several cores. Its blocks are small enough to stay
// in the processor's cache, and grow only so that no month gets too many parts.
func (a *attempt) sorting(ctx context.Context) context.Context {
	const blockRows, mostBlocks = 250_000, 256
	rows := a.sql.RowsRead()
	// A block is held several times over while it is sorted, so a wide one must end sooner.
	ctx = warehouse.With(ctx, warehouse.Settings{"min_insert_block_size_bytes": fmt.Sprint(128 << 20)})
	if rows <= blockRows {
		return ctx
	}
	return warehouse.With(ctx, warehouse.Settings{
		"max_insert_threads": "4", "min_insert_block_size_rows": fmt.Sprint(max(blockRows, rows/mostBlocks)),
		// Each part of ODS_TMP is read whole and in one step: nearly all of it is wanted, and pieces would only be copied together again.
		"max_block_size": "131072", "preferred_block_size_bytes": fmt.Sprint(16 << 20), "optimize_move_to_prewhere": "0",
	})
}

// closeReplayed closes each reject that the batch took, and records what a person changed in it.
func (a *attempt) closeReplayed(ctx context.Context) error {
	return a.tx.StageClosures(ctx, feedtx.Closure{File: "_by_file", State: "_state", Note: "''", Corrected: "_corrected", After: "_after"},
		fmt.Sprintf("(%s) AS _open INNER JOIN (%s) AS _outcome ON _attempt = _parent_attempt AND _row = _parent_row", a.tables.OpenRejects(a.tx.Before), a.sql.ReplayOutcomes()))
}

// closeOvertaken closes the rejects of keys that the source has since deleted, or confirmed as they
// are. Neither leaves a trace in DW, so a replay could not know that they are out of date.
func (a *attempt) closeOvertaken(ctx context.Context) error {
	rejects := a.tables.OpenRejects(a.tx.Before)
	if staged, ok := a.tx.Staged[a.tables.Rejects]; ok {
		rejects += fmt.Sprintf(" UNION ALL SELECT * FROM %s", staged)
	}
	rejects = fmt.Sprintf("SELECT * FROM (%s) WHERE class != '%s' AND _key != 0", rejects, feedtable.ClassDuplicate)
	newer := fmt.Sprintf("SELECT _key, _file, _row FROM %s", a.sql.Rows(a.sql.Judged("_verdict = %d", transform.Unchanged)))
	if a.request.Deletes != nil {
		newer += fmt.Sprintf(" UNION ALL SELECT _key, 0, 0 FROM %s", a.sql.Plan.Over(a.tx.Kept(feedtable.PartDeletes), "1"))
	}
	return a.tx.CloseRejects(ctx, feedtable.StateSuperseded, message.Text("reject.key_confirmed"), "_by_file", fmt.Sprintf(
		`SELECT _open.*, _by_file FROM (%[1]s) AS _open INNER JOIN (
			SELECT _key AS _newer_key, max(_file) AS _by_file, max(_row) AS _newer_row FROM (%s) WHERE _key IN (SELECT _key FROM (%[1]s)) GROUP BY _key
		) AS _newer ON _key = _newer_key WHERE _attempt != %[3]d OR _row < _newer_row`, rejects, newer, a.tx.Number))
}
