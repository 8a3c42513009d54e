package ingest

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/decant-etl/decant/internal/base/message"
)

// tokenizer splits delimited records. encoding/csv cannot stand in for it: that allocates for
// every record, and cannot go on at the next line after a quote that is never closed.
type tokenizer struct {
	cells [][]byte
	// quoted tells whether the last record had a quote.
	quoted    bool
	unescaped []byte
}

// scan reads the record at the start of text, which ends in LF, and returns its length.
// A record with a broken quote ends with its first line, and its cells are a best effort.
func (t *tokenizer) scan(text []byte, separator byte) (size int, malformed *message.Message) {
	line := text[:bytes.IndexByte(text, '\n')]
	if t.quoted = bytes.IndexByte(line, '"') >= 0; t.quoted {
		if size = t.scanQuoted(text[:min(len(text), maxRecordBytes)], separator); size > 0 {
			return size, nil
		}
		malformed = message.New("record.quote_open")
	}
	t.cells = splitAt(t.cells[:0], line, separator)
	return len(line) + 1, malformed
}

// splitAt appends the cells of a line that has no quotes. It looks at eight bytes at a time.
func splitAt(cells [][]byte, line []byte, separator byte) [][]byte {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	start, at := 0, 0
	for ; at+8 <= len(line); at += 8 {
		differing := binary.LittleEndian.Uint64(line[at:]) ^ ones*uint64(separator)
		// This leaves the top bit of just those bytes that are zero.
		for found := ^(differing&lows + lows | differing | lows); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			cells, start = append(cells, line[start:end]), end+1
		}
	}
	for ; at < len(line); at++ {
		if line[at] == separator {
			cells, start = append(cells, line[start:at]), at+1
		}
	}
	return append(cells, line[start:])
}

// scanQuoted returns 0 for a broken quote. A quote that does not open its field is plain text.
func (t *tokenizer) scanQuoted(text []byte, separator byte) int {
	t.cells, t.unescaped = t.cells[:0], t.unescaped[:0]
	skipSpaces := func(at int) int {
		for at < len(text) && text[at] != separator && (text[at] == ' ' || text[at] == '\t') {
			at++
		}
		return at
	}
	for at := 0; ; at++ {
		start := at
		if opening := skipSpaces(at); opening < len(text) && text[opening] == '"' {
			length := t.addQuoted(text[opening+1:])
			if length < 0 {
				return 0
			}
			at = skipSpaces(opening + length + 2)
		} else {
			for at < len(text) && text[at] != separator && text[at] != '\n' {
				at++
			}
			t.cells = append(t.cells, text[start:at])
		}
		if at == len(text) || text[at] != separator && text[at] != '\n' {
			return 0
		}
		if text[at] == '\n' {
			return at + 1
		}
	}
}

// addQuoted adds the cell that text starts with, and returns where its closing quote is, or -1.
func (t *tokenizer) addQuoted(text []byte) int {
	first, copied := len(t.unescaped), 0
	for {
		quote := bytes.IndexByte(text[copied:], '"')
		if quote < 0 {
			return -1
		}
		quote += copied
		switch {
		case quote+1 < len(text) && text[quote+1] == '"':
			t.unescaped, copied = append(t.unescaped, text[copied:quote+1]...), quote+2
			continue
		case copied == 0:
			t.cells = append(t.cells, text[:quote])
		default:
			t.unescaped = append(t.unescaped, text[copied:quote]...)
			t.cells = append(t.cells, t.unescaped[first:])
		}
		return quote
	}
}
