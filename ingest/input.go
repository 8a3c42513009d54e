package ingest

import (
	"bytes"
	"context"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Input is one file, a run of messages, or records that are already split into the feed's columns.
type Input struct {
	Name string
	Path string
	// Part narrows Path down, in a file that grows. The header is still read from its start.
	Part *Part
	// Records is used in place of Path. Each record has one cell for each declared column.
	Records func(ctx context.Context, emit func(*Record) error) error
	// Messages is used in place of Path, for a stream.
	Messages func(ctx context.Context, emit func(*Message) error) error
	// CommaAmbiguous says of Records that "1,234" may mean either number.
	CommaAmbiguous bool
	// Values are for the columns that are read from the path. Without them, Records have a cell for those too.
	Values *project.PathValues
	// MayBeEmpty is set if the file's control file says that it has no rows.
	MayBeEmpty bool
	// mayEndShort is set while a profile looks for a footer, whose last line may look cut.
	mayEndShort bool
}

// Record is one row of an input, as text. Its slices are only good until emit returns.
type Record struct {
	// Line is where the record starts, from 1.
	Line  int64
	Cells [][]byte
	// Malformed says why this is no record of its format. Raw is then its whole text.
	Malformed *message.Message
	Raw       []byte
	// Part travels with the row, under PartKey.
	Part string
	// Tag travels with the row, under TagKey.
	Tag []byte
	// Masked says that the masked columns are masked already. They are then taken unchecked.
	Masked bool
	// Stored says that the cells are DW's values, so that there is nothing more to cut out of them.
	Stored bool
	// Total says that the row was found to be one of totals when its file was read.
	Total bool
	// Skipped says that `skip_last` drops the row. It is only looked at, to see that it is no data.
	Skipped bool
}

func (r *Record) flags() [4]*bool { return [...]*bool{&r.Masked, &r.Stored, &r.Total, &r.Skipped} }

// joinCells stands in for the text of a record whose format has none.
func joinCells(cells [][]byte) []byte { return bytes.Join(cells, []byte{'\t'}) }
