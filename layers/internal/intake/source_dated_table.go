package intake

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/dchest/siphash"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/pipeline"
)

// datedTableSource is a table or a query that is read whole for a business date. Reading a date again corrects it.
type datedTableSource struct{ tableSource }

func (datedTableSource) everything(_ context.Context, in *intake, _ func(Listing) error) error {
	return project.Usage("day.reconcile_table", "feed", in.feed.Name)
}

func (datedTableSource) load(ctx context.Context, in *intake) error {
	values := project.PathValues{Date: in.feed.DateFor(in.request.Date)}
	if values.Date == "" || in.request.Span != nil {
		return project.Usage("day.table_needs_date", "feed", in.feed.Name)
	}
	t := &datedIntake{intake: in}
	if err := t.refresh(ctx); err != nil {
		return err
	}
	source, err := database.OpenSourceOn(ctx, in.locked.Reader.Project, in.feed, values.Date, in.locked.Report)
	if err != nil {
		return fmt.Errorf("feed %q: %w", in.feed.Name, err)
	}
	defer source.Close()
	file := &candidate{entry: control.File{Name: source.Name}}
	file.entry.Details.Delivery.PathValues = values
	if wanted, err := t.passOver(ctx, []*delivery{{PathValues: values, ready: []*candidate{file}}}); err != nil || len(wanted) == 0 {
		return err
	} else if missing := source.Drift("").Missing; missing != "" {
		return message.Error("database.schema_changed", "detail", missing)
	}
	if file.input, err = source.Everything(ctx, database.Request{}); err != nil {
		return fmt.Errorf("feed %q: %w", in.feed.Name, err)
	}
	file.input.Values = &values
	request := pipeline.Request{Inputs: []ingest.Input{digested(file, in.locked.Reader.Secrets.Hash)}}
	for _, old := range t.loaded.Standing(values) {
		request.Withdrawn = append(request.Withdrawn, control.Dependency{On: old.Place})
	}
	if later := t.loaded.Latest(values.Captures); in.feed.ReadsOnlyPresent() && later.Date > values.Date {
		request.Hold = message.Text("day.table_moved_on", "date", values.Date, "later", later.Date)
	}
	// Only once all is read is it known whether the date has had these rows.
	request.Wanted = func(ctx context.Context) (bool, error) {
		err := t.retryHeld(ctx, &delivery{PathValues: values}, []*candidate{file}, true)
		return t.decided(file) == nil, err
	}
	if _, err := in.run(ctx, in.locked.NewBatch(control.KindLoad, in.feed.Load, &file.entry), request); err != nil {
		return err
	} else if err := t.refresh(ctx); err != nil {
		return err
	}
	return t.reportHeld(ctx)
}

// digested gives a candidate's input, whose reading fills in its content: a hash of the rows, in whatever order they come.
func digested(file *candidate, secret [16]byte) ingest.Input {
	input := file.input
	input.Records = func(ctx context.Context, emit func(*ingest.Record) error) error {
		var sum [2]uint64
		var text []byte
		err := file.input.Records(ctx, func(record *ingest.Record) error {
			text, record.Tag = text[:0], nil
			for _, cell := range record.Cells {
				text = warehouse.AppendString(text, cell)
			}
			low, high := siphash.Hash128(binary.LittleEndian.Uint64(secret[:]), binary.LittleEndian.Uint64(secret[8:]), text)
			sum[0], sum[1] = sum[0]+low, sum[1]+high
			return emit(record)
		})
		file.entry.SHA256 = fmt.Sprintf("rows %016x%016x", sum[0], sum[1])
		return err
	}
	return input
}
