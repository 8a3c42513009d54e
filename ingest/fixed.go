package ingest

import (
	"bytes"
	"cmp"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// fixedLines splits lines at the places that the feed gives.
type fixedLines struct {
	*project.Arrangement
	// length is where the fields end, and first is the length of the first line.
	length, first int
	// encoder is set when widths count the bytes of an encoding other than UTF-8.
	encoder *encoding.Encoder
	// starts has, for each place in a line, the offset of the character that starts there, or -1.
	starts []int
	header *header
}

func readFixed(s *source) error {
	f := &fixedLines{Arrangement: &s.settings.Arrangement}
	var names []string
	for _, field := range f.Fields {
		names, f.length = append(names, field.Name), max(f.length, field.Start-1+field.Width)
	}
	if f.Widths == project.WidthsInBytes && !isUTF8(s.encoding) {
		f.encoder = encodingNamed(s.encoding).NewEncoder()
	}
	h := newHeader(s.wanted, names)
	if len(h.missing) > 0 {
		return lacking("file.fields_lack", h.missing, names)
	}
	f.header = h
	to, err := s.open(h)
	if err != nil {
		return err
	}
	if err := s.eachLine(to, f.split); err != nil {
		return err
	}
	return to.flush()
}

// split takes the padding off each field. A line of another length has its fields in other places.
func (f *fixedLines) split(record *Record) error {
	line := record.Raw
	if start := trim(line); bytes.IndexByte([]byte("-=+"), start[0]) >= 0 || bytes.HasPrefix(start, []byte(f.header.names[0])) {
		if f.header.isNoRecord(bytes.Fields(line)) {
			return nil
		}
	}
	f.measure(line)
	length := len(f.starts) - 1
	f.first = cmp.Or(f.first, length)
	if length < f.length && !f.Ragged || length > f.length && !f.padded(line, length) {
		record.Malformed = message.New("record.wrong_width", "width", length, "expected", f.length)
		return nil
	}
	for _, field := range f.Fields {
		start, end := f.starts[min(field.Start-1, length)], f.starts[min(field.Start-1+field.Width, length)]
		if start < 0 || end < 0 {
			record.Malformed = message.New("record.splits_character", "field", field.Name)
			return nil
		}
		record.Cells = append(record.Cells, bytes.Trim(line[start:end], " "))
	}
	return nil
}

// padded tells whether a line that is too long only has spaces added. Outside ASCII, a length
// of its own rather shows that its writer counted widths in another way.
func (f *fixedLines) padded(line []byte, length int) bool {
	end := f.starts[f.length]
	return end >= 0 && len(trim(line[end:])) == 0 && (length == f.first || utf8.RuneCount(line) == len(line))
}

func (f *fixedLines) measure(line []byte) {
	f.starts = f.starts[:0]
	for at := 0; at < len(line); {
		_, size := utf8.DecodeRune(line[at:])
		f.starts = append(f.starts, at)
		if size > 1 && f.Widths == project.WidthsInBytes {
			stored := line[at : at+size]
			if f.encoder != nil {
				stored, _ = f.encoder.Bytes(stored) // only a malformed line has what that encoding lacks
			}
			for range len(stored) - 1 {
				f.starts = append(f.starts, -1)
			}
		}
		at += size
	}
	f.starts = append(f.starts, len(line))
}
