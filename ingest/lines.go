package ingest

import (
	"bytes"
	"fmt"
	"io"
	"slices"
)

var errLongRecord = fmt.Errorf("a line is longer than the limit of %d MiB", maxRecordBytes>>20)

// lineBuffer holds the text that is not yet cut into pieces, with its line ends unified.
type lineBuffer struct {
	from  io.Reader
	text  []byte
	line  int64
	ended bool
	// heldCR is a CR that ended the last read, and may be half of a CR LF.
	heldCR bool
}

// fill reads until a piece can be cut with a whole record's length to look ahead.
func (b *lineBuffer) fill() error {
	const want = pieceBytes + maxRecordBytes + 2
	for !b.ended && len(b.text) < want {
		// Small files are common, so the first read is small.
		size := 32 << 10
		if cap(b.text) > 0 || b.line > 1 {
			size = 4 * pieceBytes
		}
		b.text = slices.Grow(b.text, size+2)
		start := len(b.text)
		if b.heldCR {
			b.text = append(b.text, '\r')
		}
		for end := len(b.text) + size; len(b.text) < end && !b.ended; {
			n, err := b.from.Read(b.text[len(b.text):end])
			b.text, b.ended = b.text[:len(b.text)+n], err == io.EOF
			if err != nil && !b.ended {
				return err
			}
		}
		if b.heldCR = !b.ended && b.text[len(b.text)-1] == '\r'; b.heldCR {
			b.text = b.text[:len(b.text)-1]
		}
		if bytes.IndexByte(b.text[start:], '\r') >= 0 {
			b.text = b.text[:start+len(unifyLineEnds(b.text[start:]))]
		}
		if b.ended && len(b.text) > 0 && !bytes.HasSuffix(b.text, newline) {
			b.text = append(b.text, '\n')
		}
	}
	if len(b.text)-len(b.whole()) > maxRecordBytes {
		return errLongRecord
	}
	return nil
}

// whole is the text up to its last line end.
func (b *lineBuffer) whole() []byte { return b.text[:bytes.LastIndexByte(b.text, '\n')+1] }

// take gives the first bytes away for good.
func (b *lineBuffer) take(length int) []byte {
	taken := b.text[:length:length]
	b.text, b.line = b.text[length:], b.line+int64(bytes.Count(taken, newline))
	return taken
}
