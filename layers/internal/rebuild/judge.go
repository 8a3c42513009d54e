package rebuild

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// judge gives a verdict to each row that no longer fits: by its values, or by sharing its new key.
func (a *attempt) judge(ctx context.Context) error {
	if err := a.tx.Warehouse.Exec(ctx, a.sql.CreateVerdicts(), a.sql.RowVerdicts()); err != nil || !a.rekeys() || len(a.feed.Key) == 0 {
		return err
	}
	if a.have.History {
		return a.refuseJoinedKeys(ctx)
	}
	contested, err := a.contested(ctx)
	overtaken := fmt.Sprintf("(%s) WHERE _row != _lead_row", contested)
	if err == nil && a.sql.LastRowLeads() {
		a.overwritten, err = a.tx.Warehouse.Count(ctx, overtaken+" AND _hash != _lead_hash")
	}
	if err != nil {
		return err
	}
	return a.tx.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (_row, _verdict) SELECT _row, if(_hash = _lead_hash OR %t, %d, %d) FROM %s",
		a.sql.Verdicts, a.sql.LastRowLeads(), transform.Duplicate, transform.Conflict, overtaken))
}

// fits is SQL that tells whether a row stays published, and unfit whether it becomes a reject.
func (a *attempt) fits() string { return isLive + " AND NOT " + a.sql.Judged("1") }

func (a *attempt) unfit() string { return isLive + " AND " + a.sql.Judged("1") }

// kept is SQL that tells whether the new tables have a row. Where rows rank by date, one that is outranked stays as a dead one.
func (a *attempt) kept() string {
	return "NOT " + a.sql.Judged("_verdict != %d OR NOT %t", transform.Duplicate, a.feed.Ranks())
}

// contested is a query for the rows that share a key, each with the one that loads would have kept.
func (a *attempt) contested(ctx context.Context) (string, error) {
	order, join := []string{firstAttempt, firstFile, firstRow}, ""
	if a.feed.Ranks() {
		rank, claims, err := a.rankByDate(ctx)
		if err != nil {
			return "", err
		}
		order, join = slices.Insert(order, 0, rank), claims
	}
	if a.feed.VersionColumn != "" {
		order = slices.Insert(order, 0, warehouse.Name(a.feed.VersionColumn))
	}
	direction := ""
	if a.sql.LastRowLeads() {
		direction = " DESC"
	}
	return fmt.Sprintf(`SELECT _row, _hash, first_value(_row) OVER same_key AS _lead_row, first_value(_hash) OVER same_key AS _lead_hash
		FROM %[1]s AS _rows %s WHERE _key IN (SELECT _key FROM %[1]s GROUP BY _key HAVING count() > 1)
		WINDOW same_key AS (PARTITION BY _key ORDER BY %[3]s ROWS UNBOUNDED PRECEDING)`,
		a.sql.Rows(a.fits()), join, warehouse.List(order, func(value string) string { return value + direction })), nil
}
