package layers

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/warehouse"
)

// read fills ODS_TMP.
func (a *attempt) read(ctx context.Context) error {
	tallies, err := a.plan.fill(ctx, a.ods, a.inputs, a.options.Progress.Advance)
	if err != nil {
		return err
	}
	var bad badFiles
	for i, file := range a.batch.Files {
		tallies[i].Details.Delivery = file.Details.Delivery
		file.Counts, file.Details = control.Counts{Read: tallies[i].Read, Repaired: tallies[i].Repaired}, tallies[i].Details
		if !intact(ctx, a.inputs[i], file) {
			tallies[i].Err = errors.New("the file changed while it was read; it will be taken when it is complete")
		}
		if tallies[i].Err != nil {
			bad = append(bad, uint32(i))
		}
	}
	if len(bad) > 0 && a.divisible() {
		return bad
	} else if len(bad) > 0 {
		return fmt.Errorf("%s: %w", a.batch.Files[bad[0]].Name, tallies[bad[0]].Err)
	}
	if a.deletes != nil {
		tallies, err := a.plan.fill(ctx, a.kept(partDeletes), []ingest.Input{*a.deletes}, nil)
		if err != nil {
			return err
		} else if tallies[0].Err != nil {
			return fmt.Errorf("%s: %w", a.deletes.Name, tallies[0].Err)
		}
	}
	if a.position != nil {
		a.batch.Position = a.position()
	}
	return nil
}

// fill makes a table of ODS_TMP's shape, and reads the inputs into it.
func (p *plan) fill(ctx context.Context, table warehouse.Table, inputs []ingest.Input, progress func(rows, bytes int64)) ([]ingest.Tally, error) {
	if err := p.warehouse.Exec(ctx, create(table, p.odsDefinition())); err != nil {
		return nil, err
	}
	// Each block becomes a part as it arrives; gathering them first would only copy them.
	ctx = warehouse.With(ctx, warehouse.Settings{"min_insert_block_size_rows": "0", "min_insert_block_size_bytes": "0"})
	return ingest.Read(ctx, p.feed, inputs, ingest.Options{
		Secret:   p.secret,
		Progress: progress,
		Insert: func(ctx context.Context, next func() (warehouse.Block, error)) error {
			return p.warehouse.Insert(ctx, table, next)
		},
	})
}

// advance moves an incremental source's position past a stretch that had nothing for the feed.
func (c *custody) advance(ctx context.Context, position string) error {
	if c.rehearsal != nil {
		return nil
	}
	snapshot := c.snapshot()
	snapshot.Position, snapshot.PositionedBy = position, c.lock.State.LastAttempt
	return c.lock.SaveShape(ctx, *c.lock.State.Shape, snapshot)
}
