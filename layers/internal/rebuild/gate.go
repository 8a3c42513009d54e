package rebuild

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// gate counts the batch from its tables and verifies the copy. It gives the reason, if any, why too much would leave DW.
func (a *attempt) gate(ctx context.Context) (refusal, err error) {
	if err := a.account(ctx); err != nil {
		return nil, err
	}
	if err := a.verify(ctx); err != nil {
		return nil, err
	}
	c := a.tx.Batch.Counts
	switch lost := c.Rejected + a.overwritten; {
	case a.feed.Gathered() && c.Deleted > 0:
		return message.Error("rebuild.gathered_unfit", "rows", c.Deleted, "cause", a.chiefProblem()), nil
	case a.have.History && c.Deleted > 0:
		return message.Error("rebuild.history_unfit", "rows", c.Deleted, "cause", a.chiefProblem()), nil
	case 2*lost > c.Read && a.feed.MaxRejects.Exceeded(lost, c.Read):
		return message.Error("rebuild.most_rows_unfit", "rows", lost, "read", c.Read, "cause", a.chiefProblem()), nil
	}
	return nil, nil
}

func (a *attempt) account(ctx context.Context) error {
	batch := a.tx.Batch
	next, last := a.tx.Tables, len(batch.Files)-1
	next.Rows, next.Tombstones = a.tx.Next(next.Rows), a.tx.Next(next.Tombstones)
	repaired, err := a.tx.Warehouse.Count(ctx, fmt.Sprintf("%s WHERE _repaired AND %s", a.sql.ODS, a.fits()))
	if err != nil {
		return err
	}
	batch.Files[last].Counts.Repaired = repaired
	query := fmt.Sprintf("SELECT toUInt32(%d), '%s', toInt64(count()) FROM %s", last, feedtable.Unchanged, next.RowsAt(a.tx.After))
	if staged, ok := a.tx.Staged[a.tx.Tables.Rejects]; ok {
		query += fmt.Sprintf(" UNION ALL SELECT _file, toString(class), toInt64(count()) FROM %s GROUP BY _file, class", staged)
	}
	err = a.tx.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var file uint32
		var fate string
		var rows int64
		err := row.Scan(&file, &fate, &rows)
		batch.Files[file].Counts = batch.Files[file].Counts.Plus(feedtable.CountsOf(fate, rows))
		return err
	})
	if err != nil {
		return err
	}
	for _, file := range batch.Files {
		if c := file.Counts; c.Read != c.Explained() {
			return message.Error("batch.unbalanced", "file", file.Name, "read", c.Read, "explained", c.Explained())
		}
		batch.Counts = batch.Counts.Plus(file.Counts)
	}
	return a.tx.CountProblems(ctx)
}

// verify holds the new tables against the published rows: each that is no reject is there once, with its key, and with every value that was not to change.
func (a *attempt) verify(ctx context.Context) error {
	rows, keys := a.tx.Next(a.tx.Tables.Rows), a.tx.Next(a.tx.Tables.Keys)
	figures := fmt.Sprintf("SELECT (count(), sum(%s)) FROM", a.digest("_attempt, _file, _row"))
	checks := []string{
		fmt.Sprintf("(%s %s) = (%[1]s %[3]s WHERE (_attempt, _row) NOT IN (SELECT _old_attempt, _old_row FROM %s WHERE NOT (%s)))", figures, rows, a.oldRows(), a.sql.ODS, a.kept()),
		fmt.Sprintf("(SELECT count() FROM %s) = %d", a.oldTables().RowsAt(a.tx.Before), a.tx.Batch.Counts.Read),
	}
	if a.keyed() {
		checks = append(checks, fmt.Sprintf("(%[1]s %s) = (%[1]s %[3]s WHERE _key != 0)", "SELECT (count(), sum(cityHash64(_attempt, _row))) FROM", rows, keys))
	}
	var same bool
	if err := a.tx.Warehouse.One(ctx, fmt.Sprintf("SELECT toBool(ifNull(%s, 0))", strings.Join(checks, " AND ")), &same); err != nil || same {
		return err
	}
	return message.Error("rebuild.copy_differs")
}

// chiefProblem words the commonest cause for which rows leave DW.
func (a *attempt) chiefProblem() string {
	var problems []control.ProblemCount
	for _, file := range a.tx.Batch.Files {
		problems = control.AddProblems(problems, file.Details.Problems)
	}
	at := max(0, slices.IndexFunc(problems, func(p control.ProblemCount) bool { return p.Class != feedtable.ClassDuplicate || a.overwritten > 0 }))
	return strings.TrimPrefix(problems[at].Column+": "+problems[at].Message, ": ")
}
