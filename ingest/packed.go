package ingest

import "encoding/binary"

func appendString[T string | []byte](stream []byte, text T) []byte {
	return append(binary.AppendUvarint(stream, uint64(len(text))), text...)
}

// packed is what is left to read of numbers and texts that binary.AppendUvarint and appendString wrote.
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
