package ingest

import "encoding/binary"

// collector makes pieces for a format that can only be split one record at a time.
type collector struct {
	source *source
	layout *layout
	// packed has the piece's records as plain bytes, which cost the garbage collector nothing.
	packed []byte
	count  int
}

// collect starts a run of records that share a layout. Call flush after the last.
func (s *source) collect(l *layout) *collector { return &collector{source: s, layout: l} }

// add copies the record.
func (c *collector) add(record *Record) error {
	c.packed = pack(c.packed, record)
	if c.count++; len(c.packed) < pieceBytes && c.count < pieceRecords {
		return nil
	}
	next := make([]byte, 0, min(len(c.packed), pieceBytes)*17/16)
	err := c.flush()
	c.packed = next
	return err
}

func (c *collector) flush() error {
	packed, count := unpacker(c.packed), c.count
	if c.packed, c.count = nil, 0; count == 0 {
		return nil
	}
	return c.source.emit(c.layout, count, func(emit func(*Record)) error {
		var record Record
		for range count {
			packed.next(&record)
			emit(&record)
		}
		return nil
	})
}

func pack(to []byte, record *Record) []byte {
	to = binary.AppendUvarint(binary.AppendUvarint(to, uint64(record.Line)), uint64(len(record.Cells)))
	for _, cell := range record.Cells {
		to = appendString(to, cell)
	}
	to = appendString(to, record.Part)
	if to = appendString(appendString(to, record.Tag), record.Malformed); record.Malformed != "" {
		to = appendString(to, record.Raw)
	}
	if record.Masked {
		return append(to, 1)
	}
	return append(to, 0)
}

// unpacker is what is left of the bytes that pack wrote.
type unpacker []byte

func (u *unpacker) next(record *Record) {
	record.Line, record.Cells = int64(u.number()), record.Cells[:0]
	for range u.number() {
		record.Cells = append(record.Cells, u.text())
	}
	if part := u.text(); string(part) != record.Part {
		record.Part = string(part)
	}
	if record.Tag, record.Malformed, record.Raw = u.text(), string(u.text()), nil; record.Malformed != "" {
		record.Raw = u.text()
	}
	record.Masked = u.number() == 1
}

func (u *unpacker) number() uint64 {
	n, size := binary.Uvarint(*u)
	*u = (*u)[size:]
	return n
}

func (u *unpacker) text() []byte {
	size := u.number()
	text := (*u)[:size:size]
	*u = (*u)[size:]
	return text
}
