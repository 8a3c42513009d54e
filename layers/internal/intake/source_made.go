package intake

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// madeSource is a dictionary whose rows the project itself makes.
type madeSource func(*intake) *candidate

func (rows madeSource) load(ctx context.Context, in *intake) error {
	return in.takeWhole(ctx, []*candidate{rows(in)})
}

func (rows madeSource) everything(_ context.Context, in *intake, use func(Listing) error) error {
	return use(listingOf(rows(in)))
}

// inlineRows is a dictionary's own file as its source.
func (in *intake) inlineRows() *candidate {
	sum := sha256.New()
	var records []*ingest.Record
	for _, row := range in.feed.Inline {
		_, _ = fmt.Fprintf(sum, "%q", row.Cells) // a hash takes every write
		records = append(records, ingest.RecordOf(int64(row.Line), row.Cells))
	}
	name := in.feed.At("").File
	return &candidate{entry: control.File{Name: name, SHA256: hex.EncodeToString(sum.Sum(nil))}, input: ingest.Listed(name, records...)}
}

// baseRows is the dictionary that this one is built from, as its source.
func (in *intake) baseRows() *candidate {
	name := "dictionary " + in.feed.From
	query := fmt.Sprintf("SELECT [%s] FROM %s ORDER BY %s", transform.CellsOf(in.feed), in.plan.Base, warehouse.Names(in.feed.Base.Identity()...))
	return &candidate{
		entry: control.File{Name: name},
		input: ingest.Input{Name: name, Records: func(ctx context.Context, emit func(*ingest.Record) error) error {
			var line int64
			return in.locked.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
				var cells []string
				if err := row.Scan(&cells); err != nil {
					return err
				}
				line++
				return emit(ingest.RecordOf(line, cells))
			})
		}},
	}
}
