package dbf

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// Field is a column of a table.
type Field struct {
	// Name is in the table's encoding.
	Name []byte
	// Readable is false for binary values, and for memos, which lie in another file.
	Readable bool

	kind byte
	// stored is the field's part of the current record.
	stored            []byte
	shortBit, nullBit int
}

// IsNumber tells whether the field's values are numbers.
func (f *Field) IsNumber() bool { return strings.IndexByte("NFIYB", f.kind) >= 0 }

func (f *Field) readable(visual bool) bool {
	switch f.kind {
	case 'C', 'N', 'F', 'D', 'L':
		return true
	case 'V':
		return visual && len(f.stored) > 0
	case 'I':
		return len(f.stored) == 4
	case 'Y', 'T', 'B': // dBase's B is a binary memo, of another length
		return len(f.stored) == 8
	}
	return false
}

// Append writes the current record's value of a readable field, in the table's encoding. A null is empty.
func (t *Table) Append(out []byte, f *Field) []byte {
	const padding = " \x00"
	if t.flag(f.nullBit) {
		return out
	}
	switch stored := f.stored; f.kind {
	case 'C':
		return append(out, bytes.TrimRight(stored, padding)...)
	case 'V':
		last := len(stored) - 1
		if t.flag(f.shortBit) {
			stored = stored[:min(last, int(stored[last]))]
		}
		return append(out, stored...)
	case 'I':
		return strconv.AppendInt(out, int64(int32(binary.LittleEndian.Uint32(stored))), 10)
	case 'Y':
		return append(out, decimal.New(int64(binary.LittleEndian.Uint64(stored)), -4).String()...)
	case 'B':
		return strconv.AppendFloat(out, math.Float64frombits(binary.LittleEndian.Uint64(stored)), 'f', -1, 64)
	case 'T':
		return appendMoment(out, stored)
	}
	switch text := bytes.Trim(f.stored, padding); {
	case f.kind == 'L' && string(text) == "?", f.kind == 'D' && string(text) == "00000000", string(text) == ".":
		return out
	case f.kind == 'L' && len(text) == 1 && bytes.ContainsAny(text, "TtYyFfNn"):
		return strconv.AppendBool(out, bytes.ContainsAny(text, "TtYy"))
	case f.kind == 'D' && len(text) == len("20240305"):
		return append(out, text[0], text[1], text[2], text[3], '-', text[4], text[5], '-', text[6], text[7])
	default:
		return append(out, text...)
	}
}

// appendMoment writes a Julian day and its milliseconds.
func appendMoment(out, stored []byte) []byte {
	const unixEpochDay, millisPerDay = 2440588, 86_400_000
	day, millis := int64(binary.LittleEndian.Uint32(stored)), int64(binary.LittleEndian.Uint32(stored[4:]))
	if day == 0 || len(bytes.TrimSpace(stored)) == 0 {
		return out
	}
	// FoxPro keeps whole seconds, and stores many of them a millisecond short.
	if millis%1000 == 999 {
		millis++
	}
	return time.UnixMilli((day-unixEpochDay)*millisPerDay+millis).UTC().AppendFormat(out, "2006-01-02 15:04:05.999")
}
