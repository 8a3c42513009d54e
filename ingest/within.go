package ingest

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Within tells whether every record of a message can be read, and has one of the given texts in each of the given columns.
func Within(ctx context.Context, feed *project.Feed, m *Message, scope map[string][]string) (bool, error) {
	narrow := &project.Feed{Name: feed.Name, Zone: feed.Zone, Source: feed.Source}
	for _, column := range feed.Columns {
		plain := &project.Column{Field: project.Field{Name: column.Name, Type: coltype.String}, From: column.From, Optional: true}
		if texts, limited := scope[column.Name]; limited {
			plain = new(*column)
			plain.Required, plain.In = true, texts
		}
		narrow.Columns = append(narrow.Columns, plain)
	}
	for name := range scope {
		if !feed.Declares(name) {
			return false, message.Error("record.column_unknown", "column", name)
		}
	}
	var outside atomic.Bool
	input := Input{Messages: func(_ context.Context, emit func(*Message) error) error { return emit(m) }}
	tallies, err := Read(ctx, narrow, []Input{input}, Options{Insert: func(_ context.Context, next func() (warehouse.Block, error)) error {
		for {
			block, err := next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			faults := block.Columns[slices.IndexFunc(block.Columns, func(c warehouse.BlockColumn) bool { return c.Name == "_fault" })]
			if slices.ContainsFunc(faults.Streams[0], func(fault byte) bool { return fault != 0 }) {
				outside.Store(true)
			}
		}
	}})
	if err != nil {
		return false, err
	}
	return !outside.Load(), tallies[0].Err
}
