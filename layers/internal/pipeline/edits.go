package pipeline

import (
	"context"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// EditsName is that of the input which has a dictionary's edits.
const EditsName = "edits"

// EditRecord lays some cells out as a record of the dictionary's source.
func EditRecord(dictionary *project.Feed, line int, cells map[string]string) *ingest.Record {
	texts := make([]string, len(dictionary.Columns))
	for i, column := range dictionary.Columns {
		texts[i] = cells[column.Name]
	}
	return ingest.RecordOf(int64(line), texts)
}

// EditsToApply are those in force, unless a person is putting others in their place.
func EditsToApply(ctx context.Context, c *feedtx.Locked, editing *[]control.Edit) ([]control.Edit, error) {
	if editing != nil {
		return *editing, nil
	}
	return c.Reader.Edits(ctx, c.Feed)
}

// addEdits gives a dictionary's load its edits: the entries as a last input, and the removals as deletes.
func addEdits(ctx context.Context, c *feedtx.Locked, batch *control.Batch, r *Request) (err error) {
	if batch.Edits, err = EditsToApply(ctx, c, r.Editing); err != nil || len(batch.Edits) == 0 {
		return err
	}
	records := map[bool][]*ingest.Record{}
	for i, edit := range batch.Edits {
		records[edit.Removed] = append(records[edit.Removed], EditRecord(c.Feed, i+1, edit.Cells))
	}
	batch.Files = append(batch.Files, &control.File{Name: EditsName})
	r.Inputs, r.Deletes = append(r.Inputs, ingest.Listed(EditsName, records[false]...)), new(ingest.Listed(EditsName, records[true]...))
	return nil
}
