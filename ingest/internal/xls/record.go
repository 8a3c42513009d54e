package xls

import (
	"encoding/binary"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
)

// The types of record that are read, under their names in [MS-XLS].
const (
	typeFormula     = 0x006
	typeEOF         = 0x00a
	typeDate1904    = 0x022
	typeFilePass    = 0x02f
	typeContinue    = 0x03c
	typeUncalced    = 0x05e
	typeBoundSheet8 = 0x085
	typeMulRk       = 0x0bd
	typeRString     = 0x0d6
	typeXF          = 0x0e0
	typeMergeCells  = 0x0e5
	typeSST         = 0x0fc
	typeLabelSst    = 0x0fd
	typeRecalcID    = 0x1c1
	typeNumber      = 0x203
	typeLabel       = 0x204
	typeBoolErr     = 0x205
	typeString      = 0x207
	typeArray       = 0x221
	typeTable       = 0x236
	typeRK          = 0x27e
	typeFormat      = 0x41e
	typeShrFmla     = 0x4bc
	typeBOF         = 0x809
)

// records reads a workbook's stream. After its first fault it gives zeros, and err has the fault.
type records struct {
	stream io.ReaderAt
	// window has the bytes of the stream from windowAt on.
	window   []byte
	windowAt int64

	// The current record: its type, its offset, the next one's offset, and what is left of its data.
	kind     uint16
	at, next int64
	data     []byte
	err      error

	units []uint16
	utf8  []byte
}

func (r *records) fail() {
	if r.err == nil {
		r.err = sheet.Damaged(message.Error("xls.record_broken", "offset", r.at))
	}
	r.kind, r.data = typeEOF, nil
}

func (r *records) bytesAt(offset int64, size int) []byte {
	if offset < r.windowAt || offset+int64(size) > r.windowAt+int64(len(r.window)) {
		// A jump shows cells that are out of order, for which reading far ahead is wasted.
		ahead := 64 << 10
		if offset < r.windowAt || offset > r.windowAt+int64(len(r.window)) {
			ahead = 256
		}
		if r.window == nil {
			r.window = make([]byte, 64<<10)
		}
		n, err := r.stream.ReadAt(r.window[:max(size, ahead)], offset)
		r.window, r.windowAt = r.window[:n], offset
		if n < size {
			if err != io.EOF && r.err == nil {
				r.err = err
			}
			r.fail()
			return make([]byte, size)
		}
	}
	return r.window[offset-r.windowAt:][:size]
}

// read moves to the next record, and tells whether there is one.
func (r *records) read() bool {
	if r.err != nil {
		return false
	}
	r.at = r.next
	head := r.bytesAt(r.at, 4)
	size := int(binary.LittleEndian.Uint16(head[2:]))
	r.kind = binary.LittleEndian.Uint16(head)
	r.data, r.next = r.bytesAt(r.at+4, size), r.at+4+int64(size)
	return r.err == nil
}

// take gives a field, which never runs on into the next record.
func (r *records) take(size int) []byte {
	if size > len(r.data) {
		r.fail()
		return make([]byte, size)
	}
	field := r.data[:size]
	r.data = r.data[size:]
	return field
}

func (r *records) uint8() int     { return int(r.take(1)[0]) }
func (r *records) uint16() int    { return int(binary.LittleEndian.Uint16(r.take(2))) }
func (r *records) uint32() uint32 { return binary.LittleEndian.Uint32(r.take(4)) }

// goOn moves to the Continue record that must follow.
func (r *records) goOn() {
	if !r.read() || r.kind != typeContinue {
		r.fail()
	}
}

// text reads a string of so many characters from its flags on. It is good until the next call.
func (r *records) text(length int) []byte {
	const wide, phonetic, rich = 1, 4, 8
	if length == 0 && len(r.data) == 0 { // some writers leave out an empty string's flags
		return nil
	}
	flags, extra := r.uint8(), int64(0)
	if flags&rich != 0 {
		extra += 4 * int64(r.uint16())
	}
	if flags&phonetic != 0 {
		extra += int64(r.uint32())
	}
	for r.units = r.units[:0]; len(r.units) < length && r.err == nil; {
		switch {
		case len(r.data) == 0:
			// Each piece of a string says anew how wide its characters are.
			r.goOn()
			flags = r.uint8()
		case flags&wide != 0:
			r.units = append(r.units, uint16(r.uint16()))
		default:
			r.units = append(r.units, uint16(r.uint8()))
		}
	}
	for extra > int64(len(r.data)) && r.err == nil {
		extra -= int64(len(r.data))
		r.goOn()
	}
	if r.err == nil {
		r.take(int(extra))
	}
	r.utf8 = r.utf8[:0]
	for _, character := range utf16.Decode(r.units) {
		r.utf8 = utf8.AppendRune(r.utf8, character)
	}
	return r.utf8
}
