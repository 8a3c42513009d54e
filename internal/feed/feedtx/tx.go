package feedtx

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// cleanupTimeout bounds the tidying after a failure or a Ctrl-C. What is left is recovered later.
const cleanupTimeout = 10 * time.Second

// Tx is one attempt at changing a feed, under a number that is never used again.
type Tx struct {
	Locked    *Locked
	Feed      *project.Feed
	Tables    feedtable.Tables
	Warehouse *warehouse.Client

	Number uint32
	// Batch is nil for an undo.
	Batch *control.Batch
	// Before is what is published now, and After is what will be.
	Before, After control.Snapshot
	// Staged has the scratch tables that exist, by the lasting table that each goes into.
	Staged map[warehouse.Table]warehouse.Table
	// StagedDays counts the staged rows of each day since 1970. Whoever has counted them anyway spares the commit a reading.
	StagedDays map[int32]int64

	attachments []Attachment
	keys        []string
	prepared    *Change
	// reliedOn is what follows SELECT in a query for the total of a table that must still have reliedRows.
	reliedOn   string
	reliedRows int64
}

// Begin opens an attempt, which must end in Commit, Hold or GiveUp. If it does not, the next holder of the lock gives it up.
func (c *Locked) Begin(ctx context.Context, batch *control.Batch) (*Tx, error) {
	if batch != nil && batch.ID == 0 && c.Options.Now != nil {
		batch.StartedAt = c.Options.Now()
	}
	if dry := c.manager.dryRun; dry != nil {
		c.Lock.State.OpenAttempt = dry.number(batch)
	} else if _, err := c.Lock.Open(ctx, batch, c.Feed); err != nil {
		return nil, message.Error("batch.attempt_failed", "feed", c.Feed.Name, "cause", err)
	}
	tx := &Tx{
		Locked: c, Feed: c.Feed, Tables: c.Tables, Warehouse: c.Warehouse, Number: c.Lock.State.OpenAttempt,
		Batch: batch, Before: c.Snapshot(), After: c.Snapshot(), Staged: map[warehouse.Table]warehouse.Table{},
	}
	tx.After.Mark = tx.Number
	return tx, nil
}

// Transact runs work in an attempt, and gives that up if it fails.
func (c *Locked) Transact(ctx context.Context, batch *control.Batch, work func(*Tx) error) error {
	tx, err := c.Begin(ctx, batch)
	if err != nil {
		return err
	}
	if err = work(tx); err != nil && tx.IsOpen() {
		return errors.Join(err, tx.GiveUp(ctx, ""))
	}
	return err
}

// IsOpen tells whether the attempt has yet to end.
func (tx *Tx) IsOpen() bool { return tx.Locked.Lock.State.OpenAttempt == tx.Number }

// Step runs and times one step.
func (tx *Tx) Step(ctx context.Context, name string, run func(context.Context) error) error {
	tx.Locked.Options.BeforeStep(name)
	tx.Locked.Options.Progress.Step(name)
	start := time.Now()
	err := run(ctx)
	if tx.Batch != nil {
		tx.Batch.Timings = append(tx.Batch.Timings, control.Timing{Step: name, Seconds: math.Round(time.Since(start).Seconds()*1000) / 1000})
	}
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*warehouse.Error](err); ok && tx.Feed.Masked() {
		return message.Error("clickhouse.withheld_for", "name", name, "kind", refusal.Kind())
	}
	return fmt.Errorf("%s: %w", name, err)
}

// GiveUp abandons the attempt at once, and fails its batch for a reason. Without one, the batch leaves the ledger.
// If the stores are out of reach, the next holder of the lock does it.
func (tx *Tx) GiveUp(ctx context.Context, reason string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	return tx.Locked.abandon(ctx, reason)
}

// Hold ends the attempt with nothing attached. Its batch keeps what a release needs.
func (tx *Tx) Hold(ctx context.Context, reason string, revisions *control.Revisions) error {
	if _, err := tx.totals(ctx); err != nil {
		return err
	}
	if err := tx.Locked.Lock.Hold(ctx, tx.Batch, tx.Number, reason, revisions); err != nil {
		return err
	}
	return tx.Locked.Sweep(ctx)
}
