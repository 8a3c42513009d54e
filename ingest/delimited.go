package ingest

import (
	"bytes"
	"errors"
)

// maxTitleRows is how far down a file its header may be.
const maxTitleRows = 100

// readDelimited reads CSV and its relatives.
func readDelimited(s *source) error {
	in := &lineBuffer{from: s.text(), line: 1}
	if err := in.fill(); err != nil {
		return err
	}
	if len(trim(in.whole())) == 0 && in.ended {
		return errors.New("the file is empty: it has not even a header")
	}
	if err := s.checkText(in.whole(), 1); err != nil {
		return err
	}
	d, h, length := findHeader(s, in.whole())
	l, err := s.layOut(h)
	if err != nil {
		return err
	}
	in.take(length)
	d.named, d.fields = h.named(), len(h.names)
	d.allowTrailingSeparators(in.whole())
	l.commaAmbiguous = d.separator == ';' && s.reading.feed.Source.Decimal == ""
	for len(in.text) > 0 || !in.ended {
		if err := in.fill(); err != nil {
			return err
		}
		line := in.line
		text := in.take(d.cut(in.whole()))
		err := s.emit(l, int(in.line-line), func(emit func(*Record)) error {
			if err := s.checkText(text, line); err != nil {
				return err
			}
			return d.split(text, line, emit)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// findHeader tries each separator on the first rows, and takes the first row that has every
// needed name, or else the closest. It also returns the length of the text up to that row's end.
func findHeader(s *source, text []byte) (best dialect, found *header, length int) {
	separators := []byte(s.reading.feed.Source.Separator)
	if len(separators) == 0 {
		separators = []byte(",\t;|")
	}
	var tokens tokenizer
	for start, row := 0, 0; start < len(text) && row < maxTitleRows && (found == nil || !found.complete()); row++ {
		for _, separator := range separators {
			size, _ := tokens.scan(text[start:], separator)
			if h := newHeader(s.reading.feed, tokens.cells); h.better(found) {
				best, found, length = dialect{separator: separator}, h, start+size
			}
		}
		start += bytes.IndexByte(text[start:], '\n') + 1
	}
	return best, found, length
}
