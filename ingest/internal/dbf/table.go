// Package dbf streams the records of a dBase III or IV, Clipper, FoxPro or Visual FoxPro table.
package dbf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/decant-etl/decant/internal/base/message"
)

// Table is a file whose header has been read.
type Table struct {
	Fields []Field

	in    *bufio.Reader
	count int64
	// record is the current one, and flags the part of it that marks nulls and short values.
	record, flags []byte
	read          int64
}

const (
	blockSize   = 32
	endOfFields = 0x0d
	endOfFile   = 0x1a
	deleted     = '*'
)

var errNoTable = message.Error("dbf.not_a_table")

// Open reads a table's header.
func Open(in *bufio.Reader) (*Table, error) {
	var head [blockSize]byte
	if _, err := io.ReadFull(in, head[:]); err != nil {
		return nil, orShort(err, errNoTable)
	}
	version, headerSize := head[0], int(binary.LittleEndian.Uint16(head[8:]))
	visual := version >= 0x30 && version <= 0x32
	switch {
	case version&7 == 4:
		return nil, message.Error("dbf.level_7")
	case !visual && version&7 != 3 && version != 0xf5 || headerSize <= 2*blockSize:
		return nil, errNoTable
	case head[15] == 1:
		return nil, message.Error("dbf.encrypted")
	}
	t := &Table{in: in, count: int64(binary.LittleEndian.Uint32(head[4:])), record: make([]byte, binary.LittleEndian.Uint16(head[10:]))}
	descriptors := make([]byte, headerSize-blockSize)
	if _, err := io.ReadFull(in, descriptors); err != nil {
		return nil, orShort(err, errNoTable)
	}
	// Clipper keeps the high byte of a long text's length in place of its decimals.
	if !t.layOut(descriptors, visual, false) && !t.layOut(descriptors, visual, true) {
		return nil, errNoTable
	}
	return t, nil
}

// layOut places the fields, and tells whether they fill a record.
func (t *Table) layOut(descriptors []byte, visual, longTexts bool) bool {
	const nullable = 2
	offset, bits := 1, 0
	t.Fields, t.flags = nil, nil
	for d := descriptors; len(d) >= blockSize && d[0] != endOfFields; d = d[blockSize:] {
		name, _, _ := bytes.Cut(d[:11], []byte{0})
		f, size := Field{Name: name, kind: d[11], shortBit: -1, nullBit: -1}, int(d[16])
		if longTexts && f.kind == 'C' {
			size += int(d[17]) << 8
		}
		if offset+size > len(t.record) {
			return false
		}
		f.stored, offset = t.record[offset:offset+size], offset+size
		if f.kind == '0' {
			t.flags = f.stored
			continue
		}
		if visual && (f.kind == 'V' || f.kind == 'Q') {
			f.shortBit, bits = bits, bits+1
		}
		if visual && d[18]&nullable != 0 {
			f.nullBit, bits = bits, bits+1
		}
		f.Readable = f.readable(visual)
		t.Fields = append(t.Fields, f)
	}
	return offset == len(t.record) && t.Fields != nil
}

// Next moves to the next record that is not deleted, and gives its number. After the last it gives io.EOF.
func (t *Table) Next() (int64, error) {
	for t.read < t.count {
		if _, err := io.ReadFull(t.in, t.record); err != nil {
			return 0, orShort(err, message.Error("dbf.cut", "stated", t.count, "actual", t.read))
		}
		switch t.read++; t.record[0] {
		case ' ', 0:
			return t.read, nil
		case deleted:
		default:
			return 0, message.Error("dbf.record_broken", "record", t.read)
		}
	}
	if rest, _ := t.in.Peek(len(t.record)); len(rest) == len(t.record) && (rest[0] == ' ' || rest[0] == deleted) {
		return 0, message.Error("dbf.more_records", "stated", t.count)
	}
	// An archive's checksum is verified at its end.
	if _, err := io.Copy(io.Discard, t.in); err != nil {
		return 0, err
	}
	return 0, io.EOF
}

func (t *Table) flag(bit int) bool {
	return bit >= 0 && bit/8 < len(t.flags) && t.flags[bit/8]>>(bit%8)&1 != 0
}

// orShort words the error of a file that ends too soon.
func orShort(err, short error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return short
	}
	return err
}
