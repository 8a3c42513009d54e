package layers

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// The scratch tables that a held batch keeps.
const (
	partODS     = "ods"
	partRejects = "rejects"
	partDeletes = "deletes"
)

// cleanupTimeout bounds the tidying after a failure or a Ctrl-C. What is left is recovered later.
const cleanupTimeout = 10 * time.Second

// attempt is one try at changing a feed, under a number that is never used again.
type attempt struct {
	*custody
	number uint32
	// batch is nil for a change that brings no rows, such as an undo.
	batch *control.Batch
	plan  *plan
	order

	// before is what is published now, and after is what will be.
	before, after control.Snapshot
	origin        origin
	// rowsBefore is counted for whole sources only.
	rowsBefore int64
	meetings   []control.Meeting
	// ended has the attempts of the files that the batch takes the place of.
	ended []uint32
	// staged has the scratch tables that exist, by the lasting table that each goes into.
	staged      map[warehouse.Table]warehouse.Table
	attachments []Attachment
	ods         warehouse.Table
	verdicts    warehouse.Table
}

// order is what a batch is to do beside loading its rows.
type order struct {
	// inputs are read into ODS_TMP. A released batch has none: its rows are there already.
	inputs []ingest.Input
	// deletes has a record for each key that is to leave DW, unless inputs have it too. It is read after them.
	deletes *ingest.Input
	// position tells where an incremental source stands once all is read. It is committed with the batch.
	position func() string
	// withdrawn are the earlier files that the batch's files replace.
	withdrawn []control.Meeting
	// hold is a reason to hold the batch, whatever the gate finds.
	hold string
	// ofFiles is set when the inputs are files of the source, or that a person has named.
	ofFiles bool
	// lenient waives the tolerances, but never the balance.
	lenient bool
	// unasked leaves no batch behind if every row is rejected.
	unasked bool
}

func (c *custody) open(ctx context.Context, batch *control.Batch) (*attempt, error) {
	if err := c.refuseGathered(batch); err != nil {
		return nil, err
	}
	if batch != nil && batch.ID == 0 && c.options.Now != nil {
		batch.StartedAt = c.options.Now()
	}
	if r := c.rehearsal; r != nil {
		r.lastAttempt++
		c.lock.State.OpenAttempt, batch.Attempt, batch.StartedAt = r.lastAttempt, r.lastAttempt, time.Now()
		for i, file := range batch.Files {
			file.Number = uint32(i)
		}
	} else if _, err := c.lock.Open(ctx, batch, c.feed.Definition()); err != nil {
		return nil, fmt.Errorf("number an attempt on feed %q: %w", c.feed.Name, err)
	}
	number := c.lock.State.OpenAttempt
	a := &attempt{custody: c, number: number, batch: batch, before: c.snapshot(), after: c.snapshot(), staged: map[warehouse.Table]warehouse.Table{}}
	a.after.Mark = number
	return a, nil
}

func (a *attempt) scratch(database, part string) warehouse.Table {
	return a.scratchTable(database, a.feed, a.number, part)
}

// step runs and times one step.
func (a *attempt) step(ctx context.Context, name string, run func(context.Context) error) error {
	a.reached(name)
	a.options.Progress.Step(name)
	start := time.Now()
	err := run(ctx)
	if a.batch != nil {
		a.batch.Timings = append(a.batch.Timings, control.Timing{Step: name, Seconds: math.Round(time.Since(start).Seconds()*1000) / 1000})
	}
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*warehouse.Error](err); ok && a.feed.Masked() {
		return fmt.Errorf("%s: ClickHouse: %s; its message is withheld, since it may quote masked values", name, refusal.Kind())
	}
	return fmt.Errorf("%s: %w", name, err)
}

// giveUp abandons the attempt at once. If the stores are out of reach, the next holder of the lock does it.
func (a *attempt) giveUp(ctx context.Context, reason string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	return a.abandon(ctx, reason)
}

// kept names a table of ODS_TMP that a held batch keeps, under the number that first read it.
func (a *attempt) kept(part string) warehouse.Table {
	return a.inODS(a.feed, a.batch.Attempt, part)
}

// transact runs an attempt that reads no rows, and gives it up if it fails.
func (c *custody) transact(ctx context.Context, batch *control.Batch, work func(*attempt) error) error {
	a, err := c.open(ctx, batch)
	if err != nil {
		return err
	}
	if err = work(a); err != nil && c.lock.State.OpenAttempt == a.number {
		return errors.Join(err, a.giveUp(ctx, ""))
	}
	return err
}

// stage makes the scratch table for a lasting one, and lists it for attaching.
func (a *attempt) stage(ctx context.Context, target warehouse.Table) (warehouse.Table, error) {
	if staged, ok := a.staged[target]; ok {
		return staged, nil
	}
	attachment := Attachment{To: target, Where: fmt.Sprintf("_attempt = %d", a.number), Identity: "_row"}
	ours := a.ours() + " AND " + attachment.Where
	switch target {
	case a.rows:
		attachment.From = a.scratch(a.warehouse.STG, "rows")
	case a.keys:
		attachment.From = a.scratch(a.warehouse.STG, "keys")
	case a.tombstones:
		attachment.From, attachment.Where = a.scratch(a.warehouse.STG, "tombstones"), fmt.Sprintf("_by_attempt = %d", a.number)
	case a.rejects:
		attachment.From, attachment.Where = a.scratch(a.warehouse.ODS, partRejects), ours
	case a.closures:
		attachment.From, attachment.Where, attachment.Identity = a.scratch(a.warehouse.ODS, "closures"), ours, "_reject_row"
	}
	a.staged[target], a.attachments = attachment.From, append(a.attachments, attachment)
	if a.standIns[target] != "" {
		d := definitionsOf(*a.lock.State.Shape, a.feed.Zone)
		definition := map[warehouse.Table]string{a.rows: d.rows, a.keys: d.keys, a.tombstones: d.tombstones}[target]
		return attachment.From, a.warehouse.Exec(ctx, create(attachment.From, definition+", "+unmerged))
	}
	return attachment.From, a.createLike(ctx, attachment.From, target)
}

// stageFrom stages the rows of a query for a lasting table.
func (a *attempt) stageFrom(ctx context.Context, target warehouse.Table, query string) error {
	staged, err := a.stage(ctx, target)
	if err != nil {
		return err
	}
	return a.warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s %s", staged, query))
}

// stagedTombstones has the attempt's own tombstones, if it has any.
func (a *attempt) stagedTombstones() []warehouse.Table {
	if staged, ok := a.staged[a.tombstones]; ok {
		return []warehouse.Table{staged}
	}
	return nil
}
