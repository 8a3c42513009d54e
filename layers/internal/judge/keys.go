package judge

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// partMet has the key table's entries for the batch's keys, and partTouched the keys in which a snapshot may differ from DW.
const partMet, partTouched = "met", "touched"

// hasHistory tells whether DW may hold rows that the batch has to reckon with.
func (j *Judge) hasHistory() bool { return j.hasStored() && !j.batch.Mode.Swaps() }

func (j *Judge) hasStored() bool { return j.tx.Before.Mark >= max(1, j.tx.Before.Floor) }

// judgeKeys gives the verdicts that rows earn by sharing a key, in the batch or with DW.
func (j *Judge) judgeKeys(ctx context.Context) error {
	sound := j.sql.Plan.Keyed(j.sql.ODS, "NOT "+j.sql.Judged("1"))
	low, suspects, err := j.raiseHighWater(ctx, sound)
	if err != nil {
		return err
	}
	// History is searched for the batch's keys, and never the other way round: it is far larger.
	sought := fmt.Sprintf("toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s WHERE %s)", sound, j.underHighWater())
	if j.Compared != nil {
		sought = j.touched()
	}
	met := "(" + j.sql.WithVersions(fmt.Sprintf("SELECT * FROM %s WHERE 0", j.tables.From(j.tables.Keys))) + ")"
	if j.hasHistory() && low > 0 || j.Compared != nil {
		table, err := j.meet(ctx, j.tables.LiveKeys(j.tx.Before, j.tx.StagedTombstones()...)+" AND "+sought)
		if met = table.String(); err != nil {
			return err
		}
	} else if !suspects && j.readerSawKeys() {
		return nil
	}
	return j.tx.Warehouse.Exec(ctx, j.sql.KeyVerdicts(sound, j.repeated(sound), met))
}

// meet keeps the entries of a query for the rest of the attempt.
func (j *Judge) meet(ctx context.Context, entries string) (warehouse.Table, error) {
	table := j.tx.Scratch(j.tx.Warehouse.ODS, partMet)
	return table, j.tx.Warehouse.Exec(ctx, fmt.Sprintf("CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() SETTINGS %s AS %s", table, feedtable.Unmerged, j.sql.WithVersions(entries)))
}

func (j *Judge) readerSawKeys() bool { return j.sql.Plan.KeyIsDeclared() && !j.sql.Plan.Replaying }

// repeated is a query for the halves of the keys that may occur twice among some rows.
func (j *Judge) repeated(rows string) string {
	if j.readerSawKeys() {
		return fmt.Sprintf("SELECT toUInt64(_key) FROM %s WHERE _suspect", j.sql.ODS)
	}
	return fmt.Sprintf("SELECT toUInt64(_key) AS _half FROM %s GROUP BY _half HAVING count() > 1", rows)
}
