package layers

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// read fills ODS_TMP.
func (a *attempt) read(ctx context.Context) error {
	tallies, err := a.plan.fill(ctx, a.ods, a.inputs, ingest.Options{Size: sizeOf(a.batch), Progress: a.options.Progress.Advance})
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
		tallies, err := a.plan.fill(ctx, a.kept(partDeletes), []ingest.Input{*a.deletes}, ingest.Options{})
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
func (p *plan) fill(ctx context.Context, table warehouse.Table, inputs []ingest.Input, options ingest.Options) ([]ingest.Tally, error) {
	if err := p.warehouse.Exec(ctx, create(table, p.odsDefinition())); err != nil {
		return nil, err
	}
	// Each block becomes a part as it arrives; gathering them first would only copy them.
	ctx = warehouse.With(ctx, warehouse.Settings{"min_insert_block_size_rows": "0", "min_insert_block_size_bytes": "0"})
	options.Secret = p.secret
	options.Insert = func(ctx context.Context, next func() (warehouse.Block, error)) error {
		return p.warehouse.Insert(ctx, table, next)
	}
	return ingest.Read(ctx, p.feed, inputs, options)
}

// odsDefinition is what follows the name in CREATE TABLE for ODS_TMP. The table is read a few times and dropped,
// so only what shrinks at little cost is compressed, and each part is one file.
func (p *plan) odsDefinition() string {
	const raw, rising = " CODEC(NONE)", " CODEC(Delta, LZ4)"
	codecs := map[string]string{"_row": rising, "_line": rising, "_hash": raw}
	for _, column := range p.feed.Columns {
		if packs(&column.Field) {
			codecs[column.Name] = " CODEC(T64)"
		} else if column.Type != project.String {
			codecs[column.Name] = raw
		}
	}
	var columns []string
	for _, column := range ingest.Schema(p.feed) {
		columns = append(columns, warehouse.Name(column.Name)+" "+column.Type+codecs[column.Name])
	}
	if p.keyIsDeclared() {
		columns = append(columns, "_key UInt128 MATERIALIZED "+p.keyHash()+raw)
	}
	return fmt.Sprintf("(%s) ENGINE = MergeTree ORDER BY tuple() SETTINGS min_bytes_for_wide_part = 1000000000, %s", strings.Join(columns, ", "), unmerged)
}

func sizeOf(batch *control.Batch) (size int64) {
	for _, file := range batch.Files {
		size += file.Size
	}
	return size
}
