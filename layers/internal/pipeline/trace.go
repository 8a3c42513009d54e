package pipeline

import (
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/dated"
	"github.com/decant-etl/decant/layers/transform"
)

// trace notes the places of the rows that were unchanged, replaced or repaired. Only a held or committed attempt's are ever read, so they are not staged.
func (a *attempt) trace(ctx context.Context, held bool) error {
	parts := []string{fmt.Sprintf("SELECT if(_verdict = %d, '%s', '%s'), _row, _met_attempt, _met_row, _file FROM %s WHERE _verdict >= %[1]d AND _met_attempt != 0",
		transform.Unchanged, feedtable.Unchanged, feedtable.Replaced, a.sql.AllVerdicts())}
	if a.batch.Counts.Repaired > 0 {
		parts = append(parts, fmt.Sprintf("SELECT '%s', _row, 0, 0, _file FROM %s WHERE _repaired", feedtable.Repaired, a.sql.All))
	}
	// A snapshot's unchanged rows are all those of DW that do not differ, so only those that do are listed. The list is never empty.
	if a.judge.Compared != nil {
		parts = append(parts, fmt.Sprintf("SELECT '%s', 0, _attempt, _row, 0 FROM %s UNION ALL SELECT '%[1]s', 0, 0, 0, 0", feedtable.Differing, a.judge.Differing()))
	}
	if a.judge.Compared != nil && held {
		parts = append(parts, fmt.Sprintf("SELECT '%s', _row, 0, 0, _file FROM %s WHERE _row NOT IN (SELECT _row FROM %s)", feedtable.Unchanged, a.sql.All, a.sql.ODS))
	}
	if a.judge.Findings != nil && a.tx.Feed.Load == project.SCD2 {
		parts = append(parts, fmt.Sprintf("SELECT '%s', 0, _its_attempt, _its_row, _by_file FROM %s", feedtable.Deleted, a.sql.Decided(dated.Deletes)))
	} else if held && a.batch.Counts.Deleted > 0 {
		parts = append(parts, fmt.Sprintf("SELECT '%s', 0, _attempt, _row, 0 FROM (%s)", feedtable.Deleted, a.ended()))
	}
	if a.batch.Kind.Rewrites() {
		parts = append(parts, fmt.Sprintf("SELECT if(%s, '%s', '%s'), _row, %s, _file FROM %s WHERE %s != '' AND NOT %s", a.sql.Judged("1"),
			feedtable.Unchanged, feedtable.Replaced, a.sql.Parent(), a.sql.ODS, transform.TagDigest, a.sql.Judged("_verdict != %d OR _met_attempt != 0", transform.Unchanged)))
	}
	return a.tx.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (feed, batch, _attempt, fate, _row, _met_attempt, _met_row, _file) SELECT %s, %d, %d, * FROM (%s)",
		a.tables.Traces, warehouse.Text(a.tx.Feed.Name), a.batch.ID, a.tx.Number, strings.Join(parts, " UNION ALL ")))
}

// ended is a query for the places of the rows that the attempt would end, which a hold would otherwise forget.
func (a *attempt) ended() string {
	if staged := a.tx.StagedTombstones(); staged != nil {
		return fmt.Sprintf("SELECT _attempt, _row FROM %s WHERE _attempt != _by_attempt", staged[0])
	}
	overwritten := a.tx.After.OverwrittenBy(func(by uint32) bool { return by == a.tx.Number })
	return a.tables.LiveRows(a.tx.Before, "_attempt, _row") + " AND " + feedtable.Among("_attempt", "_file", overwritten)
}
