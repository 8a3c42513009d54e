package judge

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/layers/transform"
)

// partMet has the key table's entries for the batch's keys, and partTouched the keys in which a snapshot may differ from DW.
const partMet, partTouched = "met", "touched"

// hasHistory tells whether DW may hold rows that the batch has to reckon with.
func (j *Judge) hasHistory() bool { return j.hasStored() && !j.batch.Mode.Swaps() }

func (j *Judge) hasStored() bool { return j.tx.Before.Mark >= max(1, j.tx.Before.Floor) }

// judgeKeys gives the verdicts that rows earn by sharing a key, in the batch or with DW.
func (j *Judge) judgeKeys(ctx context.Context) error {
	low, suspects, err := j.raiseHighWater(ctx, j.sql.Plan.Keyed(j.sql.ODS, "NOT "+j.sql.Judged("1")))
	if err != nil {
		return err
	}
	searches := j.hasHistory() && low > 0 || j.Compared != nil
	if !searches && !suspects && j.readerSawKeys() {
		return nil
	}
	if err := j.createVerdicts(ctx); err != nil {
		return err
	}
	return j.inPasses(low, func(keys transform.KeyRange) (err error) {
		sound := keys.Of(j.sql.Plan.Keyed(j.sql.ODS, "NOT "+j.sql.Judged("1")))
		// History is searched for the batch's keys, and never the other way round: it is far larger.
		sought := fmt.Sprintf("SELECT toUInt64(_key) FROM %s WHERE %s", sound, j.underHighWater())
		live := j.tables.LiveKeys(j.tx.Before, j.tx.StagedTombstones()...)
		if j.Compared != nil {
			sought, live = j.touched(keys), j.tables.AllLiveKeys(j.tx.Before, j.manyDead, j.tx.StagedTombstones()...)
		}
		met := "(" + j.sql.WithVersions(fmt.Sprintf("SELECT * FROM %s WHERE 0", j.tables.From(j.tables.Keys))) + ")"
		if searches {
			if met, err = j.meet(ctx, keys, fmt.Sprintf("%s AND toUInt64(_key) IN (%s)", live, sought)); err != nil {
				return err
			}
		}
		return j.tx.Warehouse.Exec(ctx, j.sql.KeyVerdicts(sound, j.repeated(sound), met))
	})
}

// keysInPass bounds ClickHouse's memory, since it holds the keys that it searches for and the entries that it finds.
var keysInPass uint64 = 3_000_000

// inPasses calls pass for one range of keys after another: as many as it takes if DW may have the keys of so many rows.
func (j *Judge) inPasses(rows uint64, pass func(transform.KeyRange) error) error {
	j.sql.ManyVerdicts = rows > keysInPass
	for _, keys := range transform.KeyRanges((rows + keysInPass - 1) / keysInPass) {
		if err := pass(keys); err != nil {
			return err
		}
	}
	return nil
}

// meet keeps the entries of a query for the rest of the attempt, and gives those of one pass.
func (j *Judge) meet(ctx context.Context, keys transform.KeyRange, entries string) (string, error) {
	table := j.tx.Scratch(j.tx.Warehouse.ODS, partMet)
	into := fmt.Sprintf("CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() SETTINGS %s AS", table, feedtable.Unmerged)
	if !keys.IsFirst() {
		into = "INSERT INTO " + table.String()
	}
	return keys.Of(table.String()), j.tx.Warehouse.Exec(ctx, into+" "+j.sql.WithVersions(entries))
}

func (j *Judge) readerSawKeys() bool { return j.sql.Plan.KeyIsDeclared() && !j.sql.Plan.Replaying }

// repeated is a query for the halves of the keys that may occur twice among some rows.
func (j *Judge) repeated(rows string) string {
	if j.readerSawKeys() {
		return fmt.Sprintf("SELECT toUInt64(_key) FROM %s WHERE _suspect", j.sql.ODS)
	}
	return fmt.Sprintf("SELECT toUInt64(_key) AS _half FROM %s GROUP BY _half HAVING count() > 1", rows)
}
