package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// gate gives the reasons to hold the build.
func (b *build) gate(ctx context.Context) (reasons []string, err error) {
	var wrongDays []string
	group, together := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		reasons, err = b.checkRows(together)
		return err
	})
	group.Go(func() (err error) {
		wrongDays, err = b.checkIncremental(together)
		return err
	})
	if err := group.Wait(); err != nil || reasons != nil || wrongDays != nil {
		return append(reasons, wrongDays...), err
	}
	return b.tx.Prepare(ctx, b.change(), !b.lenient)
}

// check is a rule, or the key, that each row must keep.
type check struct {
	// breaks is SQL that tells whether a staged row does not, and count is SQL for how many do not.
	breaks, count string
	column, rule  string
	problem       *message.Message
}

func (b *build) checks() (checks []check) {
	for _, rule := range b.model.Rules {
		c := check{breaks: fmt.Sprintf("NOT ifNull(%s, true)", rule.Check.SQL()), rule: rule.Name, problem: transform.RuleMessage(rule)}
		if at := slices.IndexFunc(rule.Needs(), b.model.Declares); at >= 0 {
			c.column = rule.Needs()[at]
		}
		if c.count = fmt.Sprintf("countIf(%s)", c.breaks); !b.lenient {
			checks = append(checks, c)
		}
	}
	if len(b.model.Key) == 0 {
		return checks
	}
	// As text, two nulls are equal.
	key := warehouse.Names(b.model.Key...)
	text, rows := fmt.Sprintf("toString(tuple(%s))", key), fmt.Sprintf("SELECT %s, true AS _new FROM %s", key, b.staged)
	if t := b.tx.Tables; b.tx.Batch.Mode != project.Replace && !slices.Contains(b.model.Key, b.model.Time) {
		rows += fmt.Sprintf(" UNION ALL %s AND NOT %s AND %s IN (SELECT %[3]s FROM %s)", t.LiveRows(b.tx.Before, key+", false"), b.days.hold(t.Time()), text, b.staged)
	}
	repeated := fmt.Sprintf("(SELECT %s AS _repeated, countIf(_new) AS _rows FROM (%s) GROUP BY %s HAVING count() > 1)", text, rows, key)
	return append(checks, check{
		breaks: fmt.Sprintf("%s IN (SELECT _repeated FROM %s)", text, repeated), count: fmt.Sprintf("ifNull((SELECT sum(_rows) FROM %s), 0)", repeated),
		column: strings.Join(b.model.Key, ", "), rule: "key", problem: message.New("model.key_repeats"),
	})
}

// checkRows gives a reason for each check that some rows break. Those become the rejects of the held batch.
func (b *build) checkRows(ctx context.Context) (reasons []string, err error) {
	checks := b.checks()
	if checks == nil {
		return nil, nil
	}
	var broken []int64
	var rows uint64
	counts := warehouse.List(checks, func(c check) string { return "toInt64(" + c.count + ")" })
	if err := b.tx.Warehouse.One(ctx, fmt.Sprintf("SELECT count(), [%s] FROM %s", counts, b.staged), &rows, &broken); err != nil {
		return nil, err
	}
	var failed []check
	for i, c := range checks {
		if broken[i] > 0 {
			failed, reasons = append(failed, c), append(reasons, message.Text("model.rows_break", "rows", broken[i], "read", rows, "rule", c.rule, "problem", c.problem))
		}
	}
	if failed == nil {
		return nil, nil
	}
	return reasons, b.reject(ctx, failed)
}

func (b *build) reject(ctx context.Context, failed []check) error {
	tx, batch := b.tx, b.tx.Batch
	rejects, err := tx.Stage(ctx, tx.Tables.Rejects)
	if err != nil {
		return err
	}
	problems := warehouse.List(failed, func(c check) string {
		return fmt.Sprintf("if(%s, [%s], [])", c.breaks, transform.Problem(c.column, c.rule, c.problem))
	})
	values := warehouse.List(b.model.Fields, func(field *project.Field) string {
		return fmt.Sprintf("%s, ifNull(%s, '')", warehouse.Text(field.Name), field.Definition().SpellingSQL(warehouse.Name(field.Name)))
	})
	err = tx.Warehouse.Exec(ctx, fmt.Sprintf(`INSERT INTO %s (feed, _attempt, _origin_attempt, _row, _origin_row, line, id, batch, source, class, problems, messages, received, row_time, loaded_at)
		SELECT %s, %d, %[3]d, _row, _row, _row, concat('%d-', toString(_row)), %[4]d, %s, if(arrayAll(_p -> _p.2 = 'key', _problems), '%s', 'invalid'),
			arrayMap(_p -> (_p.1, _p.2, _p.3), _problems), arrayMap(_p -> _p.4, _problems), map(%s), %s, toDateTime(%d)
		FROM (SELECT *, arrayConcat(%s) AS _problems FROM %s) WHERE notEmpty(_problems)`,
		rejects, warehouse.Text(b.model.Name), tx.Number, batch.ID, warehouse.Text(b.model.Model.Query.At.File), feedtable.ClassConflict,
		values, fmt.Sprintf("toDateTime64(%s, 6, %s)", tx.Tables.Time(), warehouse.Text(b.model.Zone.String())), batch.StartedAt.Unix(), problems, b.staged))
	if err != nil {
		return err
	}
	if batch.Counts.Rejected, err = tx.Warehouse.Count(ctx, rejects.String()); err != nil {
		return err
	}
	batch.Counts.Loaded -= batch.Counts.Rejected
	batch.Files[0].Counts = batch.Counts
	return tx.CountProblems(ctx)
}
