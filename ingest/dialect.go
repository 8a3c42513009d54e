package ingest

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/decant-etl/decant/internal/base/message"
)

// dialect is how one delimited file is written.
type dialect struct {
	syntax
	// quoteStated lets RFC 4180 decide, even where the lines of a record could be rows.
	quoteStated        bool
	terminator, ragged bool
	// A record has from named to fields cells, and those past named are empty.
	named, fields int
	header        *header
	// encoding is set unless the file is in one of Unicode's own.
	encoding encoding.Encoding
}

// allowTrailingSeparators accepts empty cells past the header's end if most of the first rows have
// just as many. In a lone row they are more likely the sign of a value that holds a separator.
func (d *dialect) allowTrailingSeparators(rows [][]string) {
	padded := map[int]int{}
	for _, row := range rows {
		if len(row) > d.fields && strings.Join(row[d.named:], "") == "" {
			padded[len(row)]++
		}
	}
	for fields, count := range padded {
		if count > 1 && 2*count > len(rows) {
			d.fields = fields
		}
	}
}

// narrow fits a file without a header to its commonest width, where that lacks only last fields which may be absent.
// One width holds for the whole file, so that a row which has lost a field in its middle is still malformed.
func (d *dialect) narrow(rows [][]string, needed int) {
	counts := map[int]int{}
	for _, row := range rows {
		if d.terminator {
			row = row[:len(row)-1]
		}
		counts[min(len(row), d.named)]++
	}
	for width := d.named - 1; width >= needed; width-- {
		if counts[width] > counts[d.named] {
			d.named, d.fields = width, width
		}
	}
}

var (
	unterminatedRow = message.New("record.terminator_missing")
	halfCharacter   = message.New("record.half_character")
	twoReadings     = message.New("record.two_readings")
)

// misfit says why some cells are no row of the file.
func (d *dialect) misfit(cells [][]byte) *message.Message {
	if d.terminator {
		if len(cells) == 1 || len(trim(cells[len(cells)-1])) > 0 {
			return unterminatedRow
		}
		cells = cells[:len(cells)-1]
	}
	if count := len(cells); count < d.named && !d.ragged || count > d.named && (count > d.fields || !blank(cells[d.named:])) {
		return message.New("record.field_count", "count", count, "expected", d.named)
	}
	return nil
}

// next reads the record at the start of text into tokens, and returns its length and what is wrong with it.
// Unless the quote is stated, one that runs over several lines and makes no proper record costs only its own line.
func (d *dialect) next(tokens *tokenizer, text []byte) (size int, malformed *message.Message) {
	size, malformed = tokens.scan(text, d.syntax)
	if malformed != nil {
		return size, malformed
	}
	if malformed = d.misfit(tokens.cells); malformed != nil && blank(tokens.cells) {
		malformed = nil
	}
	switch {
	case !tokens.quotedBreak || d.quoteStated:
		return size, malformed
	case malformed != nil:
		return tokens.scan(text[:bytes.IndexByte(text, '\n')+1], d.syntax)
	case d.readsAsRows(text[:size]):
		return size, twoReadings
	}
	return size, nil
}

// readsAsRows tells whether a quoted record of several lines may as well be several rows between two stray quotes.
// A few of those may be damaged, but not the first or the last.
func (d *dialect) readsAsRows(record []byte) bool {
	var tokens tokenizer
	whole, damaged, prose, lastIsWhole := 0, 0, false, false
	for line := range bytes.Lines(record) {
		if len(trim(line)) == 0 {
			continue
		}
		_, _ = tokens.scan(line, d.syntax) // a stray quote is what it expects
		lastIsWhole = d.misfit(tokens.cells) == nil
		switch {
		case lastIsWhole:
			whole++
		case whole == 0:
			return false
		default:
			damaged, prose = damaged+1, prose || len(tokens.cells) == 1
		}
	}
	return lastIsWhole && whole > damaged && (!prose || whole > 2)
}

// hidesSeparator tells whether a short row may have lost a separator to half a character. In GBK and its
// relatives a character's second byte may be that of |, so the two then read as one whole character.
func (d *dialect) hidesSeparator(cells [][]byte, line []byte) bool {
	if d.encoding == nil || len(cells) >= d.named+1 || len(cells) == d.named && !d.terminator || isASCII(line) {
		return false
	}
	stored, err := d.encoding.NewEncoder().Bytes(line)
	return err == nil && bytes.Count(stored, []byte(d.separator)) > bytes.Count(line, []byte(d.separator))
}

// cut returns the length of the first piece of text, which ends where a record does.
func (d *dialect) cut(text []byte) int {
	limit := min(len(text), pieceBytes)
	for bytes.Count(text[:limit], newline) > pieceRecords {
		limit /= 2
	}
	if limit == 0 {
		return 0
	}
	lineEnd := limit + bytes.IndexByte(text[limit-1:], '\n')
	syntax := d.syntax
	syntax.escapes = syntax.escapes && bytes.Contains(text[:lineEnd], []byte("\\\n"))
	syntax.literalQuotes = syntax.literalQuotes || bytes.IndexByte(text[:lineEnd], '"') < 0
	var tokens tokenizer
	end := 0
	for end < limit {
		special := syntax.special(text[end:lineEnd])
		if special < 0 {
			return lineEnd
		}
		end += bytes.LastIndexByte(text[end:end+special], '\n') + 1
		size, _ := d.next(&tokens, text[end:])
		end += size
	}
	return end
}

// split emits the records of a piece. unterminated says that the file ends with it, and with no line end.
func (d *dialect) split(text []byte, line int64, unterminated bool, emit func(*Record)) error {
	var tokens tokenizer
	var record Record
	hive := d.separator == hiveSeparator && !d.escapes
	for len(text) > 0 {
		size, malformed := d.next(&tokens, text)
		if size > maxRecordBytes {
			return fmt.Errorf("line %d: %w", line, errLongRecord)
		}
		if unterminated && size == len(text) && d.cutShort(tokens.cells, text, malformed) {
			return cutShort(line)
		}
		if malformed != twoReadings && d.hidesSeparator(tokens.cells, text[:size]) {
			malformed = halfCharacter
		}
		switch {
		case malformed == twoReadings:
			d.splitLines(text[:size], line, emit)
		case d.header.isNoRecord(tokens.cells):
		case malformed != nil || !blank(tokens.cells) || bytes.IndexByte(text[:size], 0) >= 0:
			if hive {
				dropNullMarks(tokens.cells)
			}
			record = Record{Line: line, Cells: tokens.cells, Malformed: malformed, Raw: text[:size-1]}
			emit(&record)
		}
		line++
		if tokens.special {
			line += int64(bytes.Count(text[:size-1], newline))
		}
		text = text[size:]
	}
	return nil
}

// cutShort tells whether a file's last line, which has no line end, lacks more than that.
func (d *dialect) cutShort(cells [][]byte, line []byte, malformed *message.Message) bool {
	switch {
	case malformed == nil || malformed == twoReadings || d.header.isNoRecord(cells) || startsAsTotal(cells):
		return false
	case malformed == quoteOpen:
		return len(cells) < d.named || bytes.Count(line, []byte{'"'})%2 == 1
	}
	return len(cells) < d.named || d.terminator && len(cells) == d.named || malformed == escapeOpen
}

// splitLines rejects each line of a record that has two readings.
func (d *dialect) splitLines(text []byte, line int64, emit func(*Record)) {
	var tokens tokenizer
	for raw := range bytes.Lines(text) {
		if len(trim(raw)) > 0 {
			_, _ = tokens.scan(raw, d.syntax)
			emit(&Record{Line: line, Cells: tokens.cells, Malformed: twoReadings, Raw: raw[:len(raw)-1]})
		}
		line++
	}
}

func dropNullMarks(cells [][]byte) {
	for i, cell := range cells {
		if string(cell) == nullMark {
			cells[i] = nil
		}
	}
}
