package feedtx

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// verify also notes whether the attempt changes the feed's rejects, whose view can otherwise stay as it is.
func (tx *Tx) verify(ctx context.Context) error {
	tx.After.CleanSince = cmp.Or(tx.Before.CleanSince, tx.Before.Mark+1)
	attached := slices.Clone(tx.attachments)
	// The keys are held against the rows, however they were staged.
	if _, staged := tx.Staged[tx.Tables.Keys]; staged || tx.keys != nil {
		attached = slices.DeleteFunc(attached, func(at Attachment) bool { return at.To == tx.Tables.Keys })
		attached = append(attached, Attachment{From: tx.Staged[tx.Tables.Rows], To: tx.Tables.Keys, Where: fmt.Sprintf("_attempt = %d", tx.Number), Identity: "_row"})
	}
	totals, err := tx.totals(ctx, attached...)
	for i := 0; i < len(attached) && err == nil; i++ {
		at := attached[i]
		if err = at.check(totals); totals[at.staged()].rows > 0 && (at.To == tx.Tables.Rejects || at.To == tx.Tables.Closures) {
			tx.After.CleanSince = 0
		}
	}
	return err
}

// ReliesOn has the attempt neither published nor held unless a table still has so many rows.
// It is for rows that lie or lay in memory, which a restart of ClickHouse empties in silence.
func (tx *Tx) ReliesOn(table warehouse.Table, rows int64) {
	tx.reliedOn, tx.reliedRows = fmt.Sprintf("count(), toUInt64(0) FROM %s", table), rows
}

// totals gives those of both sides of some attachments, and checks the table that the attempt relies on in the same statement.
func (tx *Tx) totals(ctx context.Context, attached ...Attachment) (map[string]total, error) {
	var sides []string
	for _, at := range attached {
		sides = append(sides, at.staged(), at.arrived())
	}
	if tx.reliedOn == "" {
		return tx.Locked.totals(ctx, sides...)
	}
	totals, err := tx.Locked.totals(ctx, append(sides, tx.reliedOn)...)
	if rows := totals[tx.reliedOn].rows; err == nil && rows != uint64(tx.reliedRows) {
		return nil, message.Error("batch.rows_lost", "read", tx.reliedRows, "rows", rows)
	}
	return totals, err
}

// Verify proves that a table arrived whole and once: ATTACH is not atomic, and repeats when retried.
func (c *Locked) Verify(ctx context.Context, at Attachment) error {
	totals, err := c.totals(ctx, at.staged(), at.arrived())
	return cmp.Or(err, at.check(totals))
}

// total is the count and the checksum of some rows.
type total struct{ rows, sum uint64 }

// staged and arrived are what follows SELECT in the query for each side's total.
func (at Attachment) staged() string {
	return fmt.Sprintf("count(), sum(cityHash64(%s)) FROM %s", at.Identity, at.From)
}

func (at Attachment) arrived() string {
	return fmt.Sprintf("count(), sum(cityHash64(%s)) FROM %s WHERE %s", at.Identity, at.To, at.Where)
}

func (at Attachment) check(totals map[string]total) error {
	staged, hasStaged := totals[at.staged()]
	if arrived, hasArrived := totals[at.arrived()]; !hasStaged || !hasArrived || staged != arrived {
		return message.Error("batch.attach_differs", "table", at.To, "staged", at.From)
	}
	return nil
}

func (c *Locked) totals(ctx context.Context, sides ...string) (map[string]total, error) {
	if sides = slices.Compact(slices.Sorted(slices.Values(sides))); len(sides) == 0 {
		return nil, nil
	}
	queries, totals := make([]string, len(sides)), map[string]total{}
	for i, side := range sides {
		queries[i] = fmt.Sprintf("SELECT %d, %s", i, side)
	}
	return totals, c.Warehouse.Each(ctx, strings.Join(queries, " UNION ALL "), nil, func(row warehouse.Row) error {
		var side uint8
		var t total
		err := row.Scan(&side, &t.rows, &t.sum)
		totals[sides[side]] = t
		return err
	})
}
