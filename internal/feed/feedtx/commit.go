package feedtx

import (
	"context"
	"fmt"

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

// attach writes the keys first, since attached parts begin to merge at once.
func (tx *Tx) attach(ctx context.Context) error {
	if err := tx.Locked.Lock.Attaching(ctx, tx.Number); err != nil {
		return err
	}
	for _, query := range tx.keys {
		tx.Locked.Options.BeforeStep("attach " + tx.Tables.Keys.Name)
		if err := tx.Warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s %s", tx.Tables.Keys, query)); err != nil {
			return err
		}
	}
	for _, attachment := range tx.attachments {
		tx.Locked.Options.BeforeStep("attach " + attachment.To.Name)
		if err := tx.Warehouse.Attach(ctx, attachment.From, attachment.To); err != nil {
			return err
		}
	}
	return nil
}
