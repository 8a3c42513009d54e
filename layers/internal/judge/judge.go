// Package judge decides what becomes of each row of a batch, by its own values, by its key, and by the rows that DW has.
package judge

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/dated"
	"github.com/decant-etl/decant/layers/transform"
)

// Judge gives the verdicts of one batch.
type Judge struct {
	// Dependencies are the files that decided the fate of the batch's rows.
	Dependencies []control.Dependency
	// Replaced has the attempts of the files that the batch takes the place of.
	Replaced []uint32
	// Hold is a reason to hold the batch, if the judge has found one.
	Hold string
	// Compared is set once a snapshot has been compared with DW, and has the table of the entries in which they may differ.
	Compared *warehouse.Table
	// Faultless is set if the reader has found no fault in any row.
	Faultless bool
	// Findings are nil unless the rows were ranked by date.
	Findings *dated.Findings

	tx     *feedtx.Tx
	sql    *transform.Batch
	batch  *control.Batch
	tables feedtable.Tables
	// deletes is set if the source has reported keys as deleted.
	deletes   bool
	withdrawn []control.Dependency
	// deliveries are those before the batch, and nil for an undated feed.
	deliveries *dated.Deliveries
	// manyDead is set if a snapshot is compared with a feed that has millions of tombstones.
	manyDead bool
	// decided counts the decisions of each action.
	decided map[dated.Action]int64
}

// New makes a Judge for a batch that is in ODS_TMP, and whose files replace the withdrawn ones.
func New(tx *feedtx.Tx, sql *transform.Batch, deletes bool, withdrawn []control.Dependency, deliveries *dated.Deliveries) *Judge {
	return &Judge{tx: tx, sql: sql, batch: tx.Batch, tables: tx.Tables, deletes: deletes, withdrawn: withdrawn, deliveries: deliveries}
}

// Run writes a verdict for each row that is not simply loaded. Later passes go by the verdicts
// alone, so a rule that uses now() cannot judge one row in two ways.
func (j *Judge) Run(ctx context.Context) error {
	j.sql.NoVerdicts = true
	err := j.judgeRows(ctx)
	if _, thrown := errors.AsType[*warehouse.Error](err); thrown && j.tx.Feed.Source.HasMessages() && !j.tx.Feed.Load.Whole() {
		if err = j.isolate(ctx, err); err == nil {
			err = j.judgeRows(ctx)
		}
	}
	if err != nil {
		return err
	}
	if err := j.numberKeys(ctx); err != nil {
		return err
	}
	if j.batch.Kind.Rewrites() {
		if err := j.deleteRewritten(ctx); err != nil {
			return err
		}
	}
	if err := j.withdraw(ctx); err != nil || len(j.tx.Feed.Key) == 0 {
		return err
	}
	if err := j.compare(ctx); err != nil {
		return err
	} else if j.sql.Ranks() {
		return j.rank(ctx)
	}
	return j.judgeKeys(ctx)
}

// createVerdicts comes before the first is given. A sound batch of new keys needs none.
func (j *Judge) createVerdicts(ctx context.Context) error {
	if !j.sql.NoVerdicts {
		return nil
	}
	j.sql.NoVerdicts = false
	return j.tx.Warehouse.Exec(ctx, j.sql.CreateVerdicts())
}

// judgeRows gives the verdicts that no other row of the batch decides.
func (j *Judge) judgeRows(ctx context.Context) error {
	if j.Faultless && len(j.sql.Plan.Checks) == 0 && j.batch.Kind == control.KindLoad {
		return nil
	}
	if err := j.createVerdicts(ctx); err != nil {
		return err
	}
	if err := errors.Join(j.deleteReread(ctx), j.overrule(ctx), j.refuseForeignKeys(ctx)); err != nil {
		return err
	}
	return j.tx.Warehouse.Exec(ctx, j.sql.RowVerdicts())
}

// overrule sets aside, under the plan's last check, the source's rows that an edit stands in place of.
func (j *Judge) overrule(ctx context.Context) error {
	if len(j.batch.Edits) == 0 {
		return nil
	}
	edits := len(j.batch.Files) - 1
	return j.tx.Warehouse.Exec(ctx, fmt.Sprintf(`INSERT INTO %s (_row, _file, _verdict, _failed) SELECT _row, _file, %d, [%d] FROM %s
		WHERE _key != 0 AND _key IN (SELECT _key FROM %s UNION ALL SELECT _key FROM %s)`, j.sql.Verdicts, transform.Filtered, len(j.sql.Plan.Checks),
		j.sql.Rows(fmt.Sprint("_file != ", edits)), j.sql.Rows(fmt.Sprint("_file = ", edits)), j.sql.Plan.Over(j.tx.Kept(feedtable.PartDeletes), "1")))
}

// numberKeys gives each new key of the sound rows the next number. An attempt that is not published leaves a gap.
func (j *Judge) numberKeys(ctx context.Context) error {
	if j.tx.Feed.Surrogate == "" || j.tx.Locked.IsDryRun() {
		return nil
	}
	return j.tx.Warehouse.Exec(ctx, fmt.Sprintf(`INSERT INTO %[1]s SELECT _key, (SELECT max(_number) FROM %[1]s) + row_number() OVER (ORDER BY min(_row))
		FROM %s WHERE isNull(%s) GROUP BY _key`, j.tables.Surrogates, j.sql.Rows("NOT "+j.sql.Judged("1")), warehouse.Name(j.tx.Feed.Surrogate)))
}
