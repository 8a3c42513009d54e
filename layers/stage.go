package layers

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// stageAll writes everything that publishing will attach.
func (a *attempt) stageAll(ctx context.Context) error {
	var turnedAway, same, updated uint64
	err := a.warehouse.One(ctx, fmt.Sprintf("SELECT countIf(_verdict <= %d), countIf(_verdict = %d), countIf(_verdict = %d) FROM %s",
		duplicate, unchanged, updates, a.verdicts), &turnedAway, &same, &updated)
	if err != nil {
		return err
	}
	if err := a.stageRemovals(ctx, updated > 0); err != nil {
		return err
	}
	inserts := map[warehouse.Table]func(into warehouse.Table) (string, error){a.rows: a.insertRows}
	if len(a.feed.Key) > 0 {
		inserts[a.keys] = a.insertKeys
	}
	if turnedAway > 0 {
		inserts[a.rejects] = a.insertRejects
	}
	var statements []string
	for _, target := range []warehouse.Table{a.rows, a.keys, a.rejects} {
		insert, wanted := inserts[target]
		if !wanted {
			continue
		}
		staged, err := a.stage(ctx, target)
		if err != nil {
			return err
		}
		statement, err := insert(staged)
		if err != nil {
			return err
		}
		statements = append(statements, statement)
	}
	group, together := errgroup.WithContext(a.sorting(ctx))
	for _, statement := range statements {
		group.Go(func() error { return a.warehouse.Exec(together, statement) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if a.plan.recycling {
		return a.closeRecycled(ctx)
	}
	if a.batch.Mode == project.Merge && (same > 0 || a.deletes != nil) {
		return a.closeOvertaken(ctx)
	}
	return nil
}

// loads is SQL that tells whether a row of ODS_TMP goes to DW.
func (a *attempt) loads() string { return "NOT " + a.judged("_verdict != %d", updates) }

// sorting has ClickHouse sort and write a large batch on several cores. Its blocks are small enough to stay
// in the processor's cache, and grow only so that no month gets too many parts.
func (a *attempt) sorting(ctx context.Context) context.Context {
	const blockRows, mostBlocks = 250_000, 256
	var rows int64
	for _, file := range a.batch.Files {
		rows += file.Counts.Read
	}
	if rows <= blockRows {
		return ctx
	}
	return warehouse.With(ctx, warehouse.Settings{
		"max_insert_threads": "4", "min_insert_block_size_rows": fmt.Sprint(max(blockRows, rows/mostBlocks)),
		// Each part of ODS_TMP is read whole and in one step: nearly all of it is wanted, and pieces would only be copied together again.
		"max_block_size": "131072", "preferred_block_size_bytes": fmt.Sprint(16 << 20), "optimize_move_to_prewhere": "0",
	})
}

func (a *attempt) rowTime() string {
	if a.feed.Time == "" {
		return a.origin.LoadedAt
	}
	return a.time()
}

func (a *attempt) insertRows(into warehouse.Table) (string, error) {
	values := joinEach(a.feed.Fields, a.plan.stored)
	if a.feed.Time == "" {
		values += ", " + a.origin.LoadedAt
	}
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, %d, _file, _row FROM %s", into, a.storedColumns(), values, a.number, a.plan.over(a.ods, a.loads())), nil
}

func (a *attempt) insertKeys(into warehouse.Table) (string, error) {
	origin := "0, 0, 0" // a row that this attempt read is its own origin, and zeros take no room
	if a.plan.recycling {
		origin = a.origin.place()
	}
	return fmt.Sprintf(`INSERT INTO %s (_key, _hash, _time, _attempt, _file, _row, _origin_attempt, _origin_file, _origin_row)
		SELECT _key, %s, %s, %d, _file, _row, %s FROM %s`, into, a.plan.rowHash(), a.rowTime(), a.number, origin, a.plan.keyed(a.ods, a.loads())), nil
}
