package ingest

import (
	"bytes"
	"cmp"

	"github.com/decant-etl/decant/internal/base/message"
)

const commonSeparators = ",\t;|"

var errNoHeader = message.Error("file.no_header")

// readDelimited reads CSV and its relatives.
func readDelimited(s *source) error {
	in, err := s.lines()
	if err != nil {
		return err
	}
	if len(trim(in.whole())) == 0 && in.ended {
		return errNoHeader
	}
	if err := checkText(in.whole(), s.encoding, in.line); err != nil {
		return err
	}
	d, h, err := s.takeHeader(in)
	if err != nil {
		return err
	}
	h.commaAmbiguous = d.separator == ';' && s.settings.Decimal == ""
	to, err := s.open(h)
	if err != nil {
		return err
	}
	d.named, d.fields = h.named(), len(h.names)
	d.allowTrailingSeparators(in.whole())
	if err := s.passLoaded(in); err != nil {
		return err
	}
	for encoding := s.encoding; len(in.text) > 0 || !in.ended; {
		if err := in.fill(); err != nil {
			return err
		}
		line := in.line
		text := in.take(d.cut(in.whole()))
		unterminated := in.unterminated && len(in.text) == 0
		err := s.pour(to, int(in.line-line), func(emit func(*Record)) error {
			if err := checkText(text, encoding, line); err != nil {
				return err
			}
			return d.split(text, line, unterminated, emit)
		})
		if err != nil {
			return err
		}
	}
	return to.flush()
}

func (s *source) separators() []byte { return []byte(cmp.Or(s.settings.Separator, commonSeparators)) }

// takeHeader tries each separator on the first rows, and takes the first row that has every
// needed name, or else the closest.
func (s *source) takeHeader(in *lineBuffer) (best dialect, found *header, err error) {
	text := in.whole()
	if s.survey != nil {
		return best, s.survey.delimited(text, s.separators()), nil
	}
	if s.settings.Header.Absent {
		if found, err = s.givenHeader(); err == nil {
			best.separator = separatorFor(text, s.separators(), len(found.names))
		}
		return best, found, err
	}
	var tokens tokenizer
	length := 0
	for start, row := 0, 0; start < len(text) && row < maxTitleRows && (found == nil || !found.complete()); row++ {
		for _, separator := range s.separators() {
			size, _ := tokens.scan(text[start:], separator)
			if h := newHeader(s.wanted, namesIn(tokens.cells)); h.better(found) {
				best, found, length = dialect{separator: separator}, h, start+size
			}
		}
		start += bytes.IndexByte(text[start:], '\n') + 1
	}
	in.take(length)
	return best, found, nil
}

// firstRows splits the first records that are not blank.
func firstRows(text []byte, separator byte) (rows [][]string) {
	var tokens tokenizer
	for len(text) > 0 && len(rows) < maxTitleRows {
		size, _ := tokens.scan(text, separator)
		text = text[size:]
		if !blank(tokens.cells) {
			rows = append(rows, namesIn(tokens.cells))
		}
	}
	return rows
}

// separatorFor picks the separator that gives the most rows so many fields, or else at least so many.
func separatorFor(text, separators []byte, fields int) (best byte) {
	most := -1
	for _, separator := range separators {
		score := 0
		for _, row := range firstRows(text, separator) {
			if len(row) == fields {
				score += 2
			} else if len(row) > fields {
				score++
			}
		}
		if score > most {
			best, most = separator, score
		}
	}
	return best
}
