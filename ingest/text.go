package ingest

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

// text is the input in UTF-8. A byte order mark wins over the declared encoding.
// Nothing here refuses a wrong byte: formats pass what they read to checkText.
func (s *source) text() io.Reader {
	var decoder transform.Transformer = transform.Nop
	if !isUTF8(s.encoding) {
		decoder = encodingNamed(s.encoding).NewDecoder()
	}
	return transform.NewReader(s.bytes, textunicode.BOMOverride(decoder))
}

// replacement is what decoders leave for bytes outside their encoding.
var replacement = []byte("\uFFFD")

func isEncoded(text []byte, encoding string) bool {
	return utf8.Valid(text) && (!bytes.Contains(text, replacement) || isUTF8(encoding))
}

// checkText refuses text that holds a NUL, or bytes outside the declared encoding.
func checkText(text []byte, encoding string, firstLine int64) error {
	if isEncoded(text, encoding) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	at := bytes.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
	line := firstLine + int64(bytes.Count(text[:at], newline))
	if text[at] == 0 {
		return message.Error("file.nul_character", "line", line)
	}
	return notEncoded(encoding, line)
}

// encodingNamed is for a name that has been checked.
func encodingNamed(name string) encoding.Encoding {
	named, _ := htmlindex.Get(name)
	return named
}

func isUTF8(encoding string) bool { return encodingNamed(encoding) == textunicode.UTF8 }

// decoded gives a short text in UTF-8. It leaves wrong bytes for checkText to find.
func decoded(text []byte, encoding string) []byte {
	if !isUTF8(encoding) {
		text, _ = encodingNamed(encoding).NewDecoder().Bytes(text) // a decoder replaces what it cannot read
	}
	return text
}

func notEncoded(encoding string, line int64) error {
	return message.Error("file.wrong_encoding", "line", line, "encoding", encoding)
}

var newline = []byte{'\n'}

// unifyLineEnds turns CR LF into LF, in place, and a lone CR too unless that is data.
func unifyLineEnds(text []byte, loneIsData bool) []byte {
	kept := text[:0]
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 {
			return append(kept, text...)
		}
		rest, paired := bytes.CutPrefix(text[at+1:], newline)
		kept, text = append(kept, text[:at+1]...), rest
		if paired || !loneIsData {
			kept[len(kept)-1] = '\n'
		}
	}
}

// trimmed tells whether a cell that is not empty has visible ASCII at both ends.
func trimmed(cell []byte) bool { return cell[0]-'!' <= '~'-'!' && cell[len(cell)-1]-'!' <= '~'-'!' }

func trim(cell []byte) []byte {
	if len(cell) == 0 || trimmed(cell) {
		return cell
	}
	return bytes.TrimFunc(cell, coltype.Invisible)
}

// blank tells whether no cell has anything to see.
func blank(cells [][]byte) bool {
	for _, cell := range cells {
		if len(trim(cell)) > 0 {
			return false
		}
	}
	return true
}
