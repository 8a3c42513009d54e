package ingest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

var errLongRecord = message.Error("record.too_long", "limit", maxRecordBytes>>20)

// lineBuffer holds the text that is not yet cut into pieces, with its line ends unified.
type lineBuffer struct {
	from  io.Reader
	text  []byte
	line  int64
	ended bool
	// heldCR is a CR that ended the last read, and may be half of a CR LF.
	heldCR bool
	// unterminated is set when the file's last line has no line end, as in a file that was cut.
	unterminated, mayEndShort bool
	// escaped is set where a value may have a lone CR, which MySQL does not escape.
	escaped bool
	// footer has the lines that skipLast has taken.
	skipLast  int
	footer    []byte
	separator string
}

// lines starts to read the input, past the lines that the feed skips.
func (s *source) lines() (*lineBuffer, error) {
	b := &lineBuffer{from: s.text(), line: 1, escaped: s.settings.Escape != "", skipLast: s.settings.SkipLast, separator: s.settings.Separator, mayEndShort: s.mayEndShort}
	for skipped := 0; ; skipped++ {
		if err := b.fill(); err != nil || skipped == s.settings.SkipFirst {
			return b, err
		}
		b.take(bytes.IndexByte(b.text, '\n') + 1)
	}
}

// eachLine passes a record for each line that is not blank to a sink. parse fills in its cells,
// or says why it is malformed.
func (s *source) eachLine(to sink, parse func(*Record) error) error {
	in, err := s.lines()
	if err == nil {
		err = s.passLoaded(in)
	}
	var record Record
	var count textCount
	check := s.textCheck()
	for ; err == nil && len(in.text) > 0; err = in.fill() {
		record = Record{Line: in.line, Cells: record.Cells[:0]}
		record.Raw = bytes.TrimSuffix(in.take(bytes.IndexByte(in.text, '\n')+1), newline)
		if len(record.Raw) > maxRecordBytes {
			return fmt.Errorf("line %d: %w", record.Line, errLongRecord)
		}
		check.record(&record, &count)
		if len(trim(record.Raw)) == 0 {
			continue
		}
		badBytes := record.Malformed
		err := parse(&record)
		record.Malformed = cmp.Or(badBytes, record.Malformed)
		if err == nil && record.Malformed != nil && in.unterminated && len(in.text) == 0 && !startsAsTotal(bytes.Fields(record.Raw)) {
			err = cutShort(record.Line)
		}
		if err != nil {
			return cmp.Or(count.wrongEncoding(s.encoding, 1), err)
		}
		if record.Malformed != nil || len(record.Cells) > 0 {
			if err := cmp.Or(count.wrongEncoding(s.encoding, plentyOfBadRows), to.add(&record)); err != nil {
				return err
			}
		}
	}
	if err != nil {
		return err
	}
	for line := range bytes.Lines(in.footer) {
		record = Record{Line: in.line, Cells: record.Cells[:0], Raw: line[:len(line)-1], Skipped: true}
		in.line++
		if len(trim(line)) > 0 && parse(&record) == nil && len(record.Cells) > 0 {
			err = cmp.Or(err, to.add(&record))
		}
	}
	return cmp.Or(err, check.report(count))
}

func cutShort(line int64) error {
	return message.Error("file.cut_in_line", "line", line)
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
			b.text = b.text[:start+len(unifyLineEnds(b.text[start:], b.escaped))]
		}
		if b.ended && len(b.text) > 0 && !bytes.HasSuffix(b.text, newline) {
			b.text, b.unterminated = append(b.text, '\n'), !b.mayEndShort
		}
	}
	for b.ended && b.skipLast > 0 && len(b.text) > 0 {
		start := bytes.LastIndexByte(b.text[:len(b.text)-1], '\n') + 1
		if len(bytes.Trim(trim(b.text[start:]), commonSeparators+b.separator)) > 0 {
			b.skipLast--
		}
		b.text, b.footer, b.unterminated = b.text[:start], slices.Concat(b.text[start:], b.footer), false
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
