package layers

import (
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Fate names one of a batch's counts, other than those of ODS_ERR.
type Fate string

// The fates. Read is Loaded and Unchanged together, and Replaced has the older rows.
const (
	Read      Fate = "read"
	Loaded    Fate = "loaded"
	Unchanged Fate = "unchanged"
	Repaired  Fate = "repaired"
	Replaced  Fate = "replaced"
	Deleted   Fate = "deleted"
)

// trace notes the places of the rows that were unchanged, replaced or repaired. Only a held or committed attempt's are ever read, so they are not staged.
func (a *attempt) trace(ctx context.Context) error {
	parts := []string{fmt.Sprintf("SELECT if(_verdict = %d, '%s', '%s'), _row, _met_attempt, _met_row, _file FROM %s WHERE _verdict >= %[1]d AND _met_attempt != 0",
		unchanged, Unchanged, Replaced, a.verdicts)}
	if a.batch.Counts.Repaired > 0 {
		parts = append(parts, fmt.Sprintf("SELECT '%s', _row, 0, 0, _file FROM %s WHERE _repaired", Repaired, a.ods))
	}
	if a.batch.Kind.Rewrites() {
		parts = append(parts, fmt.Sprintf("SELECT if(%s, '%s', '%s'), _row, %s, _file FROM %s WHERE %s != '' AND NOT %s", a.judged("1"),
			Unchanged, Replaced, a.parent(), a.ods, tagDigest, a.judged("_verdict != %d OR _met_attempt != 0", unchanged)))
	}
	return a.warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (feed, batch, _attempt, fate, _row, _met_attempt, _met_row, _file) SELECT %s, %d, %d, * FROM (%s)",
		a.traces, warehouse.Text(a.feed.Name), a.batch.ID, a.number, strings.Join(parts, " UNION ALL ")))
}

// traced is a query for some columns of an attempt's traces of one fate.
func (t tables) traced(attempt uint32, fate Fate, columns string) string {
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s AND _attempt = %d AND fate = '%s'", columns, t.traces, t.ours(), attempt, fate)
}
