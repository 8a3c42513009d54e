package ingest

import "encoding/binary"

// packed is what is left to read of numbers and texts that binary.AppendUvarint and warehouse.AppendString wrote.
type packed []byte

func (p *packed) number() uint64 {
	n, size := binary.Uvarint(*p)
	*p = (*p)[size:]
	return n
}

func (p *packed) text() []byte {
	size := p.number()
	text := (*p)[:size:size]
	*p = (*p)[size:]
	return text
}
