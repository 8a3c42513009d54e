package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/inputfile"
)

// read fills ODS_TMP, and tells whether the batch is to go on.
func (a *attempt) read(ctx context.Context) (wanted bool, bad []uint32, err error) {
	for i, file := range a.batch.Files {
		// Rows that the feed has had, and a dictionary's edits, bring the cells that were once read from a path.
		if input := &a.request.Inputs[i]; input.Records == nil {
			input.Values = &file.Details.Delivery.PathValues
		}
	}
	tallies, err := a.fill(ctx)
	if err != nil {
		return false, nil, err
	}
	a.judge.Faultless = !slices.ContainsFunc(tallies, func(t ingest.Tally) bool { return t.Faulty > 0 })
	for i, file := range a.batch.Files {
		tallies[i].Details.Delivery = file.Details.Delivery
		file.Counts, file.Details = control.Counts{Read: tallies[i].Read, Repaired: tallies[i].Repaired}, tallies[i].Details
		if !inputfile.Intact(ctx, a.request.Inputs[i], file) {
			tallies[i].Err = message.Error("load.file_changed")
		}
		if tallies[i].Err != nil {
			bad = append(bad, uint32(i))
		}
	}
	if len(bad) > 0 && a.divisible() {
		return false, bad, nil
	} else if len(bad) > 0 {
		return false, nil, fmt.Errorf("%s: %w", a.batch.Files[bad[0]].Name, tallies[bad[0]].Err)
	}
	if a.request.Wanted != nil {
		if wanted, err := a.request.Wanted(ctx); err != nil || !wanted {
			return false, nil, err
		}
	}
	if a.request.Deletes != nil {
		tallies, err := Fill(ctx, a.tx.Locked, a.sql.Plan, a.tx.Kept(feedtable.PartDeletes), []ingest.Input{*a.request.Deletes}, ingest.Options{})
		if err != nil {
			return false, nil, err
		} else if tallies[0].Err != nil {
			return false, nil, fmt.Errorf("%s: %w", a.request.Deletes.Name, tallies[0].Err)
		}
	}
	if a.request.Position != nil {
		a.batch.Position = a.request.Position()
	}
	return true, nil, nil
}

func sizeOf(batch *control.Batch) (size int64) {
	for _, file := range batch.Files {
		size += file.Size
	}
	return size
}
