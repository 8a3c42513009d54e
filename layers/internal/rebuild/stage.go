package rebuild

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// stage fills the tables that are to take the lasting ones' place, and stages the rejects.
func (a *attempt) stage(ctx context.Context) error {
	t, tx, definitions := a.tx.Tables, a.tx, feedtable.DefinitionsOf(a.Schema, a.feed.Zone)
	values := warehouse.List(a.feed.Fields, func(field *project.Field) string {
		if a.storedMasked(field.Name) {
			return feedtable.ValueOf(field)
		}
		return a.sql.Plan.Masked(field)
	})
	if a.feed.Time == "" {
		values += ", " + feedtable.LoadedAt
	}
	kept := a.sql.Rows(a.kept())
	statements := []string{
		feedtable.Create(tx.Next(t.Rows), definitions.Rows), feedtable.Create(tx.Next(t.Keys), definitions.Keys), feedtable.Create(tx.Next(t.Tombstones), definitions.Tombstones),
		fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, _old_attempt, _old_file, _old_row FROM %s", tx.Next(t.Rows), t.StoredColumns(), values, kept),
	}
	if a.keyed() {
		span := ""
		if a.have.History {
			span = ", " + warehouse.Names(project.ValidFrom, project.ValidTo)
		}
		statements = append(statements, fmt.Sprintf("INSERT INTO %s SELECT %s, %s, %s, _old_attempt, _old_file, _old_row, _first_attempt, _first_file, _first_row * (_first_attempt != 0)%s FROM %s",
			tx.Next(t.Keys), a.key(), a.rowHash(), t.Time(), span, kept))
	}
	if tx.After.Tombstones = a.feed.Ranks(); tx.After.Tombstones {
		statements = append(statements, fmt.Sprintf("INSERT INTO %s SELECT %s, _old_attempt, _old_row, if(%s, %d, _ended_attempt), _ended_file FROM %s WHERE NOT (%s)",
			tx.Next(t.Tombstones), t.Time(), isLive, tx.Number, kept, a.fits()))
	}
	if err := tx.Warehouse.Exec(ctx, statements...); err != nil {
		return err
	}
	if err := errors.Join(a.stageSurrogates(ctx), a.stageClaims(ctx), a.raiseHighWater(ctx)); err != nil {
		return err
	}
	return a.stageRejects(ctx)
}

func (a *attempt) keyed() bool { return len(a.feed.Key) > 0 || a.feed.Gathered() }

// key is SQL for the hash of a row's key in the new tables.
func (a *attempt) key() string {
	if a.rekeys() {
		return "_key"
	}
	return "_old_key"
}

// stageSurrogates ties each row's number to its new key. No number is given out again, so the highest stays under no key.
func (a *attempt) stageSurrogates(ctx context.Context) error {
	old, next := a.tx.Tables.Surrogates, a.tx.Next(a.tx.Tables.Surrogates)
	if _, found := a.existing[old]; !found || !a.rekeys() {
		return nil
	}
	statements := []string{feedtable.Create(next, feedtable.SurrogatesDefinition)}
	if len(a.feed.Key) > 0 && a.feed.Surrogate != "" {
		statements = append(statements, fmt.Sprintf("INSERT INTO %s SELECT _key, min(%s) FROM %s WHERE isNotNull(%[2]s) GROUP BY _key", next, warehouse.Name(a.feed.Surrogate), a.sql.Rows(a.fits())))
	}
	if !a.Key {
		// A key that has no row now gets its number back if it comes again in the same spelling.
		statements = append(statements, fmt.Sprintf("INSERT INTO %[1]s SELECT * FROM %s WHERE _key NOT IN (SELECT _key FROM %[1]s) AND _number NOT IN (SELECT _number FROM %[1]s)", next, old))
	}
	return a.tx.Warehouse.Exec(ctx, append(statements, fmt.Sprintf("INSERT INTO %s SELECT 0, max(_number) FROM %s", next, old))...)
}

// raiseHighWater finds the marks of the new key.
func (a *attempt) raiseHighWater(ctx context.Context) error {
	if feedtable.KeyIsMasked(a.feed) || len(a.feed.Key) == 0 {
		a.tx.After.HighWater = nil
		return nil
	} else if !a.rekeys() {
		return nil
	}
	highest, err := a.tx.Warehouse.Strings(ctx, fmt.Sprintf("SELECT arrayJoin([%s]) FROM %s",
		warehouse.List(a.feed.Key, func(name string) string { return fmt.Sprintf("hex(max(%s))", a.sql.Plan.Rank(name)) }), a.tx.Next(a.tx.Tables.Rows)))
	a.tx.After.HighWater = map[string]string{}
	for i, value := range highest {
		a.tx.After.HighWater[a.feed.Key[i]] = max(value, a.tx.Before.HighWater[a.feed.Key[i]])
	}
	return err
}

// trace notes the rows that fit, so that the batch's counts can be opened.
func (a *attempt) trace(ctx context.Context) error {
	return a.tx.Warehouse.Exec(ctx, fmt.Sprintf(`INSERT INTO %s (feed, batch, _attempt, fate, _row, _met_attempt, _met_row, _file)
		SELECT %s, %d, %d, arrayJoin(if(_repaired, ['%s', '%s'], ['%[5]s'])), _row, _old_attempt, _old_row, %[7]d FROM %s WHERE %s`,
		a.tx.Tables.Traces, warehouse.Text(a.feed.Name), a.tx.Batch.ID, a.tx.Number, feedtable.Unchanged, feedtable.Repaired, len(a.tx.Batch.Files)-1, a.sql.ODS, a.fits()))
}
