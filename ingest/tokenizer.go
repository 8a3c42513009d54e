package ingest

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// syntax is how the fields of a delimited record are written.
type syntax struct {
	separator string
	// literalQuotes makes quotes ordinary characters.
	literalQuotes bool
	// escapes is set where a backslash escapes the next character.
	escapes bool
}

// special is where the first character lies that may carry a record past its line, or -1.
func (s syntax) special(text []byte) int {
	quote := -1
	if !s.literalQuotes {
		quote = bytes.IndexByte(text, '"')
	}
	if !s.escapes {
		return quote
	}
	if quote >= 0 {
		text = text[:quote]
	}
	if backslash := bytes.IndexByte(text, '\\'); backslash >= 0 {
		return backslash
	}
	return quote
}

func (s syntax) separatorAt(text []byte, at int) bool {
	return len(text)-at >= len(s.separator) && text[at] == s.separator[0] && string(text[at:at+len(s.separator)]) == s.separator
}

// tokenizer splits delimited records. encoding/csv cannot stand in for it: that allocates for
// every record, and cannot go on at the next line after a quote that is never closed.
type tokenizer struct {
	cells [][]byte
	// special tells whether the last record had a quote or an escape, and quotedBreak whether it had a line end within quotes.
	special, quotedBreak bool
	unescaped            []byte
}

var (
	quoteOpen  = message.New("record.quote_open")
	escapeOpen = message.New("record.escape_open")
)

// scan reads the record at the start of text, which ends in LF, and returns its length.
// A record with a broken quote ends with its first line, in which that quote is then an ordinary character.
func (t *tokenizer) scan(text []byte, s syntax) (size int, malformed *message.Message) {
	line := text[:bytes.IndexByte(text, '\n')]
	t.special, t.quotedBreak = s.special(line) >= 0, false
	if !t.special {
		t.cells = splitAt(t.cells[:0], line, s.separator)
		return len(line) + 1, nil
	}
	if size = t.scanSpecial(text[:min(len(text), maxRecordBytes)], s, false); size > 0 {
		return size, nil
	}
	t.scanSpecial(text[:len(line)+1], s, true)
	if s.escapes && bytes.HasSuffix(line, []byte{'\\'}) {
		return len(line) + 1, escapeOpen
	}
	return len(line) + 1, quoteOpen
}

// splitAt appends the cells of a line that has no quotes. It looks at eight bytes at a time.
func splitAt(cells [][]byte, line []byte, separator string) [][]byte {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	start, at, long := 0, 0, syntax{separator: separator}
	for ; at+8 <= len(line); at += 8 {
		differing := binary.LittleEndian.Uint64(line[at:]) ^ ones*uint64(separator[0])
		// This leaves the top bit of just those bytes that are zero.
		for found := ^(differing&lows + lows | differing | lows); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			if len(separator) == 1 || end >= start && long.separatorAt(line, end) {
				cells, start = append(cells, line[start:end]), end+len(separator)
			}
		}
	}
	for ; at < len(line); at++ {
		if at >= start && long.separatorAt(line, at) {
			cells, start = append(cells, line[start:at]), at+len(separator)
		}
	}
	return append(cells, line[start:])
}

// scanSpecial returns 0 for a record that does not end, or has a broken quote and is not read leniently.
// A quote that does not open its field is plain text.
func (t *tokenizer) scanSpecial(text []byte, s syntax, lenient bool) int {
	t.cells, t.unescaped, t.quotedBreak = t.cells[:0], t.unescaped[:0], false
	skipSpaces := func(at int) int {
		for at < len(text) && (text[at] == ' ' || text[at] == '\t') && !s.separatorAt(text, at) {
			at++
		}
		return at
	}
	fieldEnds := func(at int) bool { return at < len(text) && (text[at] == '\n' || s.separatorAt(text, at)) }
	for at := 0; ; at += len(s.separator) {
		opening := skipSpaces(at)
		quoted := !s.literalQuotes && opening < len(text) && text[opening] == '"'
		if quoted {
			cell, length := t.quoted(text[opening+1:], s)
			end := skipSpaces(opening + length + 2)
			if quoted = length >= 0 && fieldEnds(end); quoted {
				t.quotedBreak = t.quotedBreak || bytes.IndexByte(text[at:end], '\n') >= 0
				t.cells, at = append(t.cells, cell), end
			} else if !lenient {
				return 0
			}
		}
		if !quoted {
			start := at
			for ; at < len(text) && !fieldEnds(at); at++ {
				if s.escapes && text[at] == '\\' {
					at++
				}
			}
			t.cells = append(t.cells, t.bare(text[start:min(at, len(text))], s))
		}
		if at >= len(text) {
			return 0
		} else if text[at] == '\n' {
			return at + 1
		}
	}
}

// quoted gives the cell that text starts with, and where its closing quote is, or -1.
func (t *tokenizer) quoted(text []byte, s syntax) (cell []byte, length int) {
	first, copied := len(t.unescaped), 0
	for {
		at := s.special(text[copied:])
		if at < 0 {
			return nil, -1
		}
		at += copied
		switch {
		case at+1 < len(text) && (text[at] == '\\' || text[at+1] == '"'):
			t.unescaped, copied = append(append(t.unescaped, text[copied:at]...), unescape(text[at+1])), at+2
		case text[at] == '\\':
			return nil, -1
		case copied == 0:
			return text[:at], at
		case string(text[:at]) == nullMark:
			return nil, at
		default:
			t.unescaped = append(t.unescaped, text[copied:at]...)
			return t.unescaped[first:], at
		}
	}
}

// nullMark is how databases and Hive unload a null.
const nullMark = `\N`

// bare gives the value of a field that has no quotes around it.
func (t *tokenizer) bare(field []byte, s syntax) []byte {
	if !s.escapes || bytes.IndexByte(field, '\\') < 0 {
		return field
	} else if string(field) == nullMark {
		return nil
	}
	first := len(t.unescaped)
	for at := 0; at < len(field); at++ {
		b := field[at]
		if b == '\\' && at+1 < len(field) {
			at++
			b = unescape(field[at])
		}
		t.unescaped = append(t.unescaped, b)
	}
	return t.unescaped[first:]
}

// unescape gives what a byte stands for after a backslash.
func unescape(b byte) byte {
	if at := strings.IndexByte("tnrbfv0Z", b); at >= 0 {
		return "\t\n\r\b\f\v\x00\x1a"[at]
	}
	return b
}
