package layers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// inlineRows is a dictionary's own file as its source.
func inlineRows(feed *project.Feed) *candidate {
	sum := sha256.New()
	var records []*ingest.Record
	for _, row := range feed.Inline {
		_, _ = fmt.Fprintf(sum, "%q", row.Cells) // a hash takes every write
		records = append(records, recordOf(int64(row.Line), row.Cells))
	}
	name := feed.At("").File
	return &candidate{entry: control.File{Name: name, SHA256: hex.EncodeToString(sum.Sum(nil))}, input: listed(name, records...)}
}

func recordOf(line int64, cells []string) *ingest.Record {
	record := &ingest.Record{Line: line, Cells: make([][]byte, len(cells))}
	for i, cell := range cells {
		record.Cells[i] = []byte(cell)
	}
	return record
}

// baseRows is the dictionary that this one is built from, as its source.
func (in *intake) baseRows() *candidate {
	name := "dictionary " + in.feed.From
	query := fmt.Sprintf("SELECT [%s] FROM %s ORDER BY %s", cellsOf(in.feed), in.plan.base, warehouse.Names(in.feed.Base.Identity()...))
	return &candidate{
		entry: control.File{Name: name},
		input: ingest.Input{Name: name, Records: func(ctx context.Context, emit func(*ingest.Record) error) error {
			var line int64
			return in.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
				var cells []string
				if err := row.Scan(&cells); err != nil {
					return err
				}
				line++
				return emit(recordOf(line, cells))
			})
		}},
	}
}

// listed is an input of these records.
func listed(name string, records ...*ingest.Record) ingest.Input {
	return ingest.Input{Name: name, Records: func(_ context.Context, emit func(*ingest.Record) error) error {
		for _, record := range records {
			if err := emit(record); err != nil {
				return err
			}
		}
		return nil
	}}
}
