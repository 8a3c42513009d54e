package transform

import (
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// origin is SQL for where and when a row of ODS_TMP was first read, and for its id as a reject.
type origin struct {
	Attempt, File, Row, LoadedAt, ID string

	replayed bool
}

func (b *Batch) origin() origin {
	id := fmt.Sprintf("concat('%d-', toString(_row))", b.Batch.ID)
	if !b.Plan.Replaying {
		return origin{Attempt: fmt.Sprintf("toUInt32(%d)", b.Attempt), File: "_file", Row: "_row", LoadedAt: b.now(), ID: id}
	}
	return origin{
		Attempt:  b.byFile("UInt32", func(l *control.Lineage) int64 { return int64(l.Origin.Attempt) }),
		File:     b.byFile("UInt32", func(l *control.Lineage) int64 { return int64(l.Origin.File) }),
		Row:      fmt.Sprintf("ifNull(toUInt64OrNull(%s), _row)", TagOriginRow),
		LoadedAt: feedtable.Instant(b.byFile("Int64", func(l *control.Lineage) int64 { return l.LoadedAt.UnixMicro() }), b.Plan.Feed.Zone),
		ID:       fmt.Sprintf("if(%s = '', %s, %[1]s)", TagID, id),
		replayed: true,
	}
}

func (o origin) place() string { return o.Attempt + ", " + o.File + ", " + o.Row }

// order sorts rows as the source gave them.
func (o origin) order() string {
	if o.replayed {
		return "(" + o.place() + ")"
	}
	return o.Row
}

// Parent is SQL for the attempt and the row number under which a replayed row was stored last.
func (b *Batch) Parent() string {
	return fmt.Sprintf("%s AS _parent_attempt, toUInt64OrZero(%s) AS _parent_row",
		b.byFile("UInt32", func(l *control.Lineage) int64 { return int64(l.Parent.Attempt) }), TagParentRow)
}

// byFile is SQL for a number from the lineage of a row's input.
func (b *Batch) byFile(sqlType string, number func(*control.Lineage) int64) string {
	numbers := warehouse.List(b.Batch.Files, func(file *control.File) string { return fmt.Sprint(number(file.Lineage)) })
	return fmt.Sprintf("CAST('[%s]', 'Array(%s)')[_file + 1]", numbers, sqlType)
}

// now is when the batch was started.
func (b *Batch) now() string {
	return feedtable.Instant(fmt.Sprint(b.Batch.StartedAt.UnixMicro()), b.Plan.Feed.Zone)
}
