package judge

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
)

// partMet has the key table's entries for the batch's keys.
const partMet = "met"

// hasHistory tells whether DW may hold rows that the batch has to reckon with.
func (j *Judge) hasHistory() bool { return j.hasStored() && j.batch.Mode != project.Replace }

func (j *Judge) hasStored() bool { return j.tx.Before.Mark >= max(1, j.tx.Before.Floor) }

// judgeKeys gives the verdicts that rows earn by sharing a key, in the batch or with DW.
func (j *Judge) judgeKeys(ctx context.Context) error {
	sound := j.sql.Plan.Keyed(j.sql.ODS, "NOT "+j.sql.Judged("1"))
	low, suspects, err := j.raiseHighWater(ctx, sound)
	if err != nil {
		return err
	}
	repeated := fmt.Sprintf("SELECT toUInt64(_key) FROM %s WHERE _suspect", j.sql.ODS)
	if !j.sql.Plan.KeyIsDeclared() || j.sql.Plan.Replaying { // the reader has not seen these keys
		repeated, suspects = fmt.Sprintf("SELECT toUInt64(_key) AS _half FROM %s GROUP BY _half HAVING count() > 1", sound), true
	}
	met := fmt.Sprintf("(SELECT * FROM %s WHERE 0)", j.tables.From(j.tables.Keys))
	if j.hasHistory() && low > 0 {
		// History is searched for the batch's keys, and never the other way round: it is far larger.
		table := j.tx.Scratch(j.tx.Warehouse.ODS, partMet)
		met = table.String()
		err := j.tx.Warehouse.Exec(ctx, fmt.Sprintf(
			"CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() SETTINGS %s AS %s AND toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s WHERE %s)",
			table, feedtable.Unmerged, j.tables.LiveKeys(j.tx.Before, j.tx.StagedTombstones()...), sound, j.underHighWater()))
		if err != nil {
			return err
		}
	} else if !suspects {
		return nil
	}
	return j.tx.Warehouse.Exec(ctx, j.sql.KeyVerdicts(sound, repeated, met))
}
