package ingest

import (
	"encoding/binary"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// collector makes pieces for a format that can only be split one record at a time.
type collector struct {
	source *source
	layout *layout
	// packed has the piece's records as plain bytes, which cost the garbage collector nothing.
	packed packed
	count  int
}

// collect starts a run of records that share a layout. Call flush after the last.
func (s *source) collect(l *layout) *collector { return &collector{source: s, layout: l} }

// add copies the record.
func (c *collector) add(record *Record) error {
	c.packed = appendRecord(c.packed, record)
	if c.count++; len(c.packed) < pieceBytes && c.count < pieceRecords {
		return nil
	}
	next := make([]byte, 0, min(len(c.packed), pieceBytes)*17/16)
	err := c.flush()
	c.packed = next
	return err
}

func (c *collector) flush() error {
	records, count := c.packed, c.count
	c.packed, c.count = nil, 0
	if count == 0 {
		return nil
	}
	return c.source.emit(c.layout, count, records, func(emit func(*Record)) error {
		var record Record
		for range count {
			records.record(&record)
			emit(&record)
		}
		return nil
	})
}

func appendRecord(to []byte, record *Record) []byte {
	to = binary.AppendUvarint(binary.AppendUvarint(to, uint64(record.Line)), uint64(len(record.Cells)))
	for _, cell := range record.Cells {
		to = warehouse.AppendString(to, cell)
	}
	to = warehouse.AppendString(to, record.Part)
	to = warehouse.AppendString(to, record.Tag)
	if record.Malformed == nil {
		to = append(to, 0)
	} else {
		to = warehouse.AppendString(warehouse.AppendString(to, record.Malformed.Encode()), record.Raw)
	}
	var flags byte
	for i, set := range record.flags() {
		if *set {
			flags |= 1 << i
		}
	}
	return append(to, flags)
}

// record reads what appendRecord wrote.
func (p *packed) record(record *Record) {
	record.Line, record.Cells = int64(p.number()), record.Cells[:0]
	for range p.number() {
		record.Cells = append(record.Cells, p.text())
	}
	if part := p.text(); string(part) != record.Part {
		record.Part = string(part)
	}
	record.Tag, record.Malformed, record.Raw = p.text(), nil, nil
	if why := p.text(); len(why) > 0 {
		record.Malformed, record.Raw = message.Decode(string(why), ""), p.text()
	}
	flags := p.number()
	for i, set := range record.flags() {
		*set = flags>>i&1 == 1
	}
}
