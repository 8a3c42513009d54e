package layers

import (
	"fmt"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// tagPart is one word of the tag that a row from ODS_ERR or DW carries through ODS_TMP.
// It prints as SQL for that word, which is empty where it does not apply.
type tagPart int

const (
	tagOriginRow tagPart = iota + 1
	// tagParentRow is the row's number where it was last.
	tagParentRow
	// tagID is a reject's id.
	tagID
	// tagMaskedKey and tagMaskedHash are the hashes of a row whose clear values are gone.
	tagMaskedKey
	tagMaskedHash
	// tagDigest tells whether a row from DW comes out as it went in.
	tagDigest
	// tagCorrected lists the numbers of the columns that a person changed, from 1.
	tagCorrected
	// tagHidden lists in the same way the cells that were hidden in the reject, and stay so.
	tagHidden
)

func (part tagPart) String() string {
	return fmt.Sprintf("splitByChar(' ', _received[%d])[%d]", ingest.TagKey, int(part))
}

// origin is SQL for where and when a row of ODS_TMP was first read, and for its id as a reject.
type origin struct {
	Attempt, File, Row, LoadedAt, ID string

	recycled bool
}

func (a *attempt) originOfRows() origin {
	id := fmt.Sprintf("concat('%d-', toString(_row))", a.batch.ID)
	if !a.plan.recycling {
		return origin{Attempt: fmt.Sprintf("toUInt32(%d)", a.number), File: "_file", Row: "_row", LoadedAt: a.now(), ID: id}
	}
	return origin{
		Attempt:  a.byFile("UInt32", func(l *control.Lineage) int64 { return int64(l.Origin.Attempt) }),
		File:     a.byFile("UInt32", func(l *control.Lineage) int64 { return int64(l.Origin.File) }),
		Row:      fmt.Sprintf("ifNull(toUInt64OrNull(%s), _row)", tagOriginRow),
		LoadedAt: instant(a.byFile("Int64", func(l *control.Lineage) int64 { return l.LoadedAt.UnixMicro() }), a.feed.Zone),
		ID:       fmt.Sprintf("if(%s = '', %s, %[1]s)", tagID, id),
		recycled: true,
	}
}

func (o origin) place() string { return o.Attempt + ", " + o.File + ", " + o.Row }

// order sorts rows as the source gave them.
func (o origin) order() string {
	if o.recycled {
		return "(" + o.place() + ")"
	}
	return o.Row
}

// parent is SQL for the attempt and the row number under which a recycled row was stored last.
func (a *attempt) parent() string {
	return fmt.Sprintf("%s AS _parent_attempt, toUInt64OrZero(%s) AS _parent_row",
		a.byFile("UInt32", func(l *control.Lineage) int64 { return int64(l.Parent.Attempt) }), tagParentRow)
}

// byFile is SQL for a number from the lineage of a row's input.
func (a *attempt) byFile(sqlType string, number func(*control.Lineage) int64) string {
	numbers := joinEach(a.batch.Files, func(file *control.File) string { return fmt.Sprint(number(file.Lineage)) })
	return fmt.Sprintf("CAST('[%s]', 'Array(%s)')[_file + 1]", numbers, sqlType)
}

// now is when the batch was started.
func (a *attempt) now() string {
	return instant(fmt.Sprint(a.batch.StartedAt.UnixMicro()), a.feed.Zone)
}

func instant(microseconds string, zone *time.Location) string {
	return fmt.Sprintf("fromUnixTimestamp64Micro(toInt64(%s), %s)", microseconds, warehouse.Text(zone.String()))
}
