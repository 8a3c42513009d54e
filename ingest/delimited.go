package ingest

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

const (
	commonSeparators = ",\t;|"
	hiveSeparator    = "\x01"
)

var errNoHeader = message.Error("file.no_header")

// readDelimited reads CSV and its relatives.
func readDelimited(s *source) error {
	in, err := s.lines()
	if err != nil {
		return err
	}
	if len(trim(in.whole())) == 0 && in.ended && bytes.IndexByte(in.text, 0) < 0 {
		if !s.settings.Header.Absent || len(in.footer) == 0 {
			return s.unlessAnnounced(errNoHeader)
		}
	}
	d, err := s.takeHeader(in)
	if err != nil {
		return err
	}
	d.header.commaAmbiguous = d.separator == ";" && s.settings.Decimal == ""
	to, err := s.open(d.header)
	if err != nil {
		return err
	}
	d.named, d.fields = d.header.named(), len(d.header.names)
	rows, _ := firstRows(in.whole(), d.syntax)
	if s.settings.Header.Absent && !d.ragged {
		d.narrow(rows, d.header.needed(s.wanted))
	}
	if d.terminator {
		d.fields = d.named
	} else {
		d.allowTrailingSeparators(rows)
	}
	if err := s.passLoaded(in); err != nil {
		return err
	}
	for check := s.textCheck(); len(in.text) > 0 || !in.ended; {
		if err := in.fill(); err != nil {
			return err
		}
		line := in.line
		text := in.take(d.cut(in.whole()))
		unterminated := in.unterminated && len(in.text) == 0
		err := s.pour(to, int(in.line-line), text, func(emit func(*Record)) error {
			return check.piece(text, emit, func(emit func(*Record)) error { return d.split(text, line, unterminated, emit) })
		})
		if err != nil {
			return err
		}
	}
	var refused error
	err = d.split(in.footer, in.line, false, func(record *Record) {
		record.Skipped = true
		refused = cmp.Or(refused, to.add(record))
	})
	return cmp.Or(err, refused, to.flush())
}

// syntaxes has one for each separator that the file may have, the likeliest first.
func (s *source) syntaxes(text []byte) (all []syntax) {
	separators := strings.Split(commonSeparators+hiveSeparator, "")
	first, _, _ := bytes.Cut(bytes.TrimLeft(text, "\n"), newline)
	if s.settings.Separator != "" {
		separators = []string{s.settings.Separator}
	} else if bytes.Contains(first, []byte(hiveSeparator)) {
		separators = strings.Split(hiveSeparator+commonSeparators, "")
	}
	for _, separator := range separators {
		// Hive quotes nothing.
		literal := s.settings.Quote == project.QuoteNone || s.settings.Quote == "" && separator == hiveSeparator
		all = append(all, syntax{separator, literal, s.settings.Escape != ""})
	}
	return all
}

// takeHeader tries each separator on the first rows, and takes the first row that has every
// needed name, or else the closest.
func (s *source) takeHeader(in *lineBuffer) (d *dialect, err error) {
	text := in.whole()
	syntaxes := s.syntaxes(text)
	d = &dialect{quoteStated: s.settings.Quote != "", terminator: s.settings.Terminator, ragged: s.settings.Ragged}
	if name, _ := htmlindex.Name(encodingNamed(s.encoding)); !strings.HasPrefix(name, "utf-") {
		d.encoding = encodingNamed(s.encoding)
	}
	if s.survey != nil {
		d.header = s.survey.delimited(text, syntaxes[0], s.settings.Separator != "")
		return d, checkMostLines(text, s.encoding, in.line)
	}
	if s.settings.Header.Absent {
		if d.header, err = s.givenHeader(); err == nil {
			d.syntax = syntaxFor(text, syntaxes, d.header.needed(s.wanted), len(d.header.names))
		}
		return d, err
	}
	var tokens tokenizer
	length := 0
	for start, row := 0, 0; start < len(text) && row < maxTitleRows && (d.header == nil || !d.header.complete()); row++ {
		for _, syntax := range syntaxes {
			size, _ := tokens.scan(text[start:], syntax)
			if h := newHeader(s.wanted, namesIn(tokens.cells)); h.better(d.header) {
				d.syntax, d.header, length = syntax, h, start+size
			}
		}
		start += bytes.IndexByte(text[start:], '\n') + 1
	}
	err = checkText(text[:length], s.encoding, in.line)
	if err == nil && !d.header.complete() {
		err = checkMostLines(text, s.encoding, in.line)
	}
	in.take(length)
	return d, err
}

// firstRows splits the first records that are not blank, and gives their lines.
func firstRows(text []byte, s syntax) (rows [][]string, lines []int) {
	var tokens tokenizer
	for line := 1; len(text) > 0 && len(rows) < maxTitleRows; {
		size, _ := tokens.scan(text, s)
		if !blank(tokens.cells) {
			rows, lines = append(rows, namesIn(tokens.cells)), append(lines, line)
		}
		line, text = line+bytes.Count(text[:size], newline), text[size:]
	}
	return rows, lines
}

// syntaxFor picks the one that gives the most rows all the fields, or else at least those that are needed.
func syntaxFor(text []byte, syntaxes []syntax, needed, fields int) (best syntax) {
	most := -1
	for _, syntax := range syntaxes {
		score := 0
		rows, _ := firstRows(text, syntax)
		for _, row := range rows {
			switch {
			case len(row) == fields:
				score += 4
			case len(row) >= max(needed, 2):
				score += 2
			case len(row) > 1:
				score++
			}
		}
		if score > most {
			best, most = syntax, score
		}
	}
	return best
}
