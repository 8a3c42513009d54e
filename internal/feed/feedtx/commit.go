package feedtx

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Attachment is a staged table whose parts are linked into a lasting one.
type Attachment struct {
	From, To warehouse.Table
	// Where picks the attached rows out of To, and Identity lists columns that tell them apart.
	// The two tables must then agree in count and checksum.
	Where, Identity string
}

// Prepare has the participants stage what follows from a change. With test, it gives their reasons to hold it.
func (tx *Tx) Prepare(ctx context.Context, change *Change, test bool) (reasons []string, err error) {
	tx.prepared = change
	for _, participant := range tx.Locked.Options.Participants {
		if err := participant.Stage(ctx, change); err != nil {
			return nil, err
		}
		tx.After.Rollups = change.After.Rollups
		if test {
			failures, err := participant.Test(ctx, change)
			if err != nil {
				return nil, err
			}
			reasons = append(reasons, failures...)
		}
	}
	return reasons, nil
}

// Commit makes the prepared attempt visible, all at once, and stores which days it changed. The ledger's commit is the
// point of no return: if anything after it is cut short, the next holder of the lock completes it.
func (tx *Tx) Commit(ctx context.Context, commit control.Commit) error {
	c := tx.Locked
	if err := tx.Step(ctx, "attach", tx.attach); err != nil {
		return err
	}
	if err := tx.Step(ctx, "verify", tx.verify); err != nil {
		return err
	}
	commit.Attempt, commit.Batch, commit.Snapshot = tx.Number, tx.Batch, tx.After
	err := tx.Step(ctx, "commit", func(ctx context.Context) (err error) {
		if commit.Days, err = tx.changedDays(ctx); err != nil {
			return err
		}
		return c.Lock.Commit(ctx, commit)
	})
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := tx.Step(ctx, "show", c.replaceViews); err != nil {
		return err
	}
	return tx.Step(ctx, "sweep", tx.sweep)
}

// pruneEvery is how many attempts pass between two prunings, for a feed whose recoveries leave that out.
const pruneEvery = 10

func (tx *Tx) sweep(ctx context.Context) error {
	c := tx.Locked
	if err := c.dropScratch(ctx); err != nil || !c.recalled || tx.Number%pruneEvery != 0 {
		return err
	}
	return c.pruneParticipants(ctx, c.Snapshot())
}

func (tx *Tx) attach(ctx context.Context) error {
	if err := tx.Locked.Lock.Attaching(ctx, tx.Number); err != nil {
		return err
	}
	for _, attachment := range tx.attachments {
		tx.Locked.Options.BeforeStep("attach " + attachment.To.Name)
		if err := tx.Warehouse.Attach(ctx, attachment.From, attachment.To); err != nil {
			return err
		}
	}
	for _, query := range tx.keys {
		tx.Locked.Options.BeforeStep("attach " + tx.Tables.Keys.Name)
		if err := tx.Warehouse.Exec(warehouse.With(ctx, tx.keySettings), fmt.Sprintf("INSERT INTO %s %s", tx.Tables.Keys, query)); err != nil {
			return err
		}
	}
	return nil
}

// verify also notes whether the attempt changes the feed's rejects, whose view can otherwise stay as it is.
func (tx *Tx) verify(ctx context.Context) error {
	tx.After.CleanSince = cmp.Or(tx.Before.CleanSince, tx.Before.Mark+1)
	attached := slices.Clone(tx.attachments)
	if tx.keys != nil {
		attached = append(attached, Attachment{From: tx.Staged[tx.Tables.Rows], To: tx.Tables.Keys, Where: fmt.Sprintf("_attempt = %d", tx.Number), Identity: "_row"})
	}
	rows, err := tx.Locked.verified(ctx, attached...)
	for i, count := range rows {
		if to := attached[i].To; count > 0 && (to == tx.Tables.Rejects || to == tx.Tables.Closures) {
			tx.After.CleanSince = 0
		}
	}
	return err
}

// Verify proves that a table arrived whole and once: ATTACH is not atomic, and repeats when retried.
func (c *Locked) Verify(ctx context.Context, at Attachment) error {
	_, err := c.verified(ctx, at)
	return err
}

// verified also counts the rows of each.
func (c *Locked) verified(ctx context.Context, attachments ...Attachment) (rows []uint64, err error) {
	if len(attachments) == 0 {
		return nil, nil
	}
	var sides, queries []string
	sideOf := func(at Attachment, from string) uint32 {
		side := fmt.Sprintf("count(), ifNull(sum(cityHash64(%s)), 0) FROM %s", at.Identity, from)
		if !slices.Contains(sides, side) {
			sides, queries = append(sides, side), append(queries, fmt.Sprintf("SELECT toUInt32(%d), %s", len(sides), side))
		}
		return uint32(slices.Index(sides, side))
	}
	var pairs [][2]uint32
	for _, at := range attachments {
		pairs = append(pairs, [2]uint32{sideOf(at, at.From.String()), sideOf(at, fmt.Sprintf("%s WHERE %s", at.To, at.Where))})
	}
	type total struct{ rows, sum uint64 }
	totals := map[uint32]total{}
	err = c.Warehouse.Each(ctx, strings.Join(queries, " UNION ALL "), nil, func(row warehouse.Row) error {
		var side uint32
		var t total
		err := row.Scan(&side, &t.rows, &t.sum)
		totals[side] = t
		return err
	})
	for i := 0; i < len(attachments) && err == nil; i++ {
		staged := totals[pairs[i][0]]
		if rows = append(rows, staged.rows); len(totals) != len(sides) || staged != totals[pairs[i][1]] {
			err = message.Error("batch.attach_differs", "table", attachments[i].To, "staged", attachments[i].From)
		}
	}
	return rows, err
}
