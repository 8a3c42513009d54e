package ingest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/message"
)

// A file is in the wrong encoding, and not merely damaged, if several of its rows are bad, and
// those are over a tenth of the rows that could show it.
const (
	severalBadRows = 3
	badRowsPercent = 10
	// plentyOfBadRows is where that is judged without reading on.
	plentyOfBadRows = 100_000
)

// textCount counts the rows that tell whether a file's encoding is right.
type textCount struct {
	// bad rows have bytes outside the encoding, and are among those that are not ASCII. Others may have a NUL.
	rows, notASCII, bad, nul int64
	badLine, nulLine         int64
}

// see counts a row, and says what is wrong with its bytes.
func (c *textCount) see(row []byte, encoding string, line int64) *message.Message {
	c.rows++
	if !isASCII(row) {
		c.notASCII++
		if !isEncoded(row, encoding) {
			c.bad, c.badLine = c.bad+1, cmp.Or(c.badLine, line)
			return message.New("record.bad_bytes", "encoding", encoding)
		}
	}
	if bytes.IndexByte(row, 0) >= 0 {
		c.nul, c.nulLine = c.nul+1, cmp.Or(c.nulLine, line)
		return message.New("record.nul_character")
	}
	return nil
}

func (c *textCount) add(other textCount) {
	earliest := func(a, b int64) int64 { return cmp.Or(min(a, b), max(a, b)) }
	*c = textCount{
		c.rows + other.rows, c.notASCII + other.notASCII, c.bad + other.bad, c.nul + other.nul,
		earliest(c.badLine, other.badLine), earliest(c.nulLine, other.nulLine),
	}
}

// wrongEncoding gives an error if at least so many rows are bad, and they are too many for damage.
func (c *textCount) wrongEncoding(encoding string, least int64) error {
	switch {
	case c.nul >= least && 100*c.nul > badRowsPercent*c.rows:
		return message.Error("file.nul_character", "line", c.nulLine)
	case c.bad >= least && 100*c.bad > badRowsPercent*c.notASCII:
		return notEncoded(encoding, c.badLine)
	}
	return nil
}

// checkMostLines refuses a sample whose lines show a wrong encoding, however few they are.
func checkMostLines(text []byte, encoding string, line int64) error {
	var count textCount
	for row := range bytes.Lines(text) {
		_ = count.see(row, encoding, line)
		line++
	}
	return count.wrongEncoding(encoding, 1)
}

// textCheck makes bad bytes cost their rows. Read judges the encoding by its counts.
type textCheck struct {
	reading  *reading
	input    int
	encoding string
	// ofMessage is set for a message, whose faults never fail its stream.
	ofMessage bool
}

func (s *source) textCheck() textCheck {
	return textCheck{s.reading, s.index, s.encoding, s.Messages != nil}
}

// record makes one malformed if its Raw has bad bytes, and puts U+FFFD in their place.
func (t textCheck) record(record *Record, count *textCount) {
	wrong := count.see(record.Raw, t.encoding, record.Line)
	if wrong == nil {
		return
	}
	mend := func(text []byte) []byte {
		return bytes.ReplaceAll(bytes.ToValidUTF8(text, replacement), []byte{0}, replacement)
	}
	record.Malformed, record.Raw = wrong, mend(record.Raw)
	for i, cell := range record.Cells {
		record.Cells[i] = mend(cell)
	}
}

// piece checks the records that split makes of a text.
func (t textCheck) piece(text []byte, emit func(*Record), split func(emit func(*Record)) error) error {
	var count textCount
	sound := checkText(text, t.encoding, 1) == nil
	ascii := sound && isASCII(text)
	err := split(func(record *Record) {
		switch {
		case !sound:
			t.record(record, &count)
		case ascii || isASCII(record.Raw):
			count.rows++
		default:
			count.rows, count.notASCII = count.rows+1, count.notASCII+1
		}
		emit(record)
	})
	// A fault of the format may well come of the encoding.
	if err != nil {
		return cmp.Or(count.wrongEncoding(t.encoding, 1), err)
	}
	return t.report(count)
}

// report adds to the input's count.
func (t textCheck) report(count textCount) (err error) {
	if t.ofMessage {
		return nil
	}
	t.reading.update(t.input, func(tally *Tally) {
		tally.text.add(count)
		tally.encoding = t.encoding
		err = tally.text.wrongEncoding(t.encoding, plentyOfBadRows)
	})
	return err
}

func isASCII(text []byte) bool {
	for ; len(text) >= 8; text = text[8:] {
		if binary.LittleEndian.Uint64(text)&0x8080808080808080 != 0 {
			return false
		}
	}
	return !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
}
