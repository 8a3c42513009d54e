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
func (a *attempt) stageAll(ctx context.Context) (err error) {
	var turnedAway, same, updated uint64
	if !a.sql.NoVerdicts {
		err = a.tx.Warehouse.One(ctx, fmt.Sprintf("SELECT countIf(_verdict <= %d), countIf(_verdict = %d), countIf(_verdict = %d) FROM %s",
			transform.Duplicate, transform.Unchanged, transform.Updates, a.sql.Verdicts), &turnedAway, &same, &updated)
	}
	if err == nil {
		a.rowsBefore, err = a.judge.StageDeletes(ctx, updated > 0)
	}
	if err == nil {
		err = a.stageRows(warehouse.With(ctx, a.sql.Sorting()), turnedAway > 0)
	}
	if err != nil {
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

// stageRows writes those that go to DW beside their keys and those that go to ODS_ERR.
func (a *attempt) stageRows(ctx context.Context, hasRejects bool) error {
	rows, err := a.tx.Stage(ctx, a.tables.Rows)
	if err != nil {
		return err
	}
	statements := []string{a.sql.InsertRows(rows)}
	if hasRejects {
		rejects, err := a.tx.Stage(ctx, a.tables.Rejects)
		if err != nil {
			return err
		}
		statements = append(statements, a.sql.InsertRejects(rejects))
	}
	// The key table would begin to merge many keys' first parts while the last are written.
	if keyed := len(a.tx.Feed.Key) > 0; keyed && a.sql.IsLarge() && !a.tx.Locked.IsDryRun() {
		keys, err := a.tx.Stage(ctx, a.tables.Keys)
		if err != nil {
			return err
		}
		statements = append(statements, fmt.Sprintf("INSERT INTO %s %s", keys, a.sql.Keys()))
	} else if keyed {
		a.tx.StageKeys(a.sql.Keys())
	}
	group, together := errgroup.WithContext(ctx)
	for _, statement := range statements {
		group.Go(func() error { return a.tx.Warehouse.Exec(together, statement) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return a.judge.StageRanked(ctx)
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
