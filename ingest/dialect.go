package ingest

import (
	"bytes"
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
)

// dialect is how one delimited file is written.
type dialect struct {
	separator byte
	// A record has from named to fields cells, and those past named are empty.
	named, fields int
}

// allowTrailingSeparators accepts empty cells past the header's end if most of the first rows have
// just as many. In a lone row they are more likely the sign of a value that holds a separator.
func (d *dialect) allowTrailingSeparators(text []byte) {
	var tokens tokenizer
	rows, padded := 0, map[int]int{}
	for ; len(text) > 0 && rows < maxTitleRows; rows++ {
		size, _ := tokens.scan(text, d.separator)
		text = text[size:]
		if blank(tokens.cells) {
			rows--
		} else if len(tokens.cells) > d.fields && blank(tokens.cells[d.named:]) {
			padded[len(tokens.cells)]++
		}
	}
	for fields, count := range padded {
		if count > 1 && 2*count > rows {
			d.fields = fields
		}
	}
}

// next reads the record at the start of text into tokens, and returns its length and what is wrong with it.
// A quote that runs over several lines and makes no proper record costs only its own line.
func (d *dialect) next(tokens *tokenizer, text []byte) (size int, malformed *message.Message) {
	size, malformed = tokens.scan(text, d.separator)
	count := len(tokens.cells)
	if tokens.quoted && malformed == nil && d.swallowsRows(text[:size]) {
		return tokens.scan(text[:bytes.IndexByte(text, '\n')+1], d.separator)
	}
	if malformed != nil || count >= d.named && count <= d.fields && blank(tokens.cells[d.named:]) || blank(tokens.cells) {
		return size, malformed
	}
	if line := bytes.IndexByte(text, '\n') + 1; line < size {
		return tokens.scan(text[:line], d.separator)
	}
	return size, message.New("record.field_count", "count", count, "expected", d.named)
}

// swallowsRows tells whether a record of several lines is rather several rows between two stray quotes:
// each of its lines is a whole row, and there are too many separators for that to be chance.
func (d *dialect) swallowsRows(record []byte) bool {
	const beyondChance = 3
	first := bytes.IndexByte(record, '\n') + 1
	if first == len(record) || bytes.Count(record[first:], []byte{d.separator}) < beyondChance {
		return false
	}
	var tokens tokenizer
	for line := range bytes.Lines(record) {
		tokens.scan(line, d.separator)
		if len(line) > 1 && (len(tokens.cells) < d.named || len(tokens.cells) > d.fields) {
			return false
		}
	}
	return true
}

// cut returns the length of the first piece of text, which ends where a record does.
func (d *dialect) cut(text []byte) int {
	limit := min(len(text), pieceBytes)
	for bytes.Count(text[:limit], newline) > pieceRecords {
		limit /= 2
	}
	var tokens tokenizer
	for end := 0; end < len(text); {
		if end >= limit {
			return end
		}
		lineEnd := limit + bytes.IndexByte(text[limit-1:], '\n')
		quote := bytes.IndexByte(text[end:lineEnd], '"')
		if quote < 0 {
			return lineEnd
		}
		end += bytes.LastIndexByte(text[end:end+quote], '\n') + 1
		size, _ := d.next(&tokens, text[end:])
		end += size
	}
	return len(text)
}

// split emits the records of a piece. unterminated says that the file ends with it, and with no line end.
func (d *dialect) split(text []byte, line int64, unterminated bool, emit func(*Record)) error {
	var tokens tokenizer
	var record Record
	for len(text) > 0 {
		size, malformed := d.next(&tokens, text)
		if size > maxRecordBytes {
			return fmt.Errorf("line %d: %w", line, errLongRecord)
		}
		if unterminated && size == len(text) && malformed != nil && (len(tokens.cells) < d.named || bytes.Count(text, []byte{'"'})%2 == 1) {
			return cutShort(line)
		}
		if malformed != nil || !blank(tokens.cells) {
			record.Line, record.Cells, record.Malformed, record.Raw = line, tokens.cells, malformed, text[:size-1]
			emit(&record)
		}
		line++
		if tokens.quoted {
			line += int64(bytes.Count(text[:size-1], newline))
		}
		text = text[size:]
	}
	return nil
}
