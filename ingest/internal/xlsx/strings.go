package xlsx

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/decant-etl/decant/ingest/internal/sheet"
)

func (w *Workbook) readStrings(part string) error {
	var item richText
	return w.tokens(part, func(token xml.Token) error {
		if end, ok := token.(xml.EndElement); !ok || end.Name.Local != "si" {
			return item.take(token)
		}
		return w.strings.Add(unescape(item.drain()))
	})
}

// richText gathers the runs of a text or a cell's value, without phonetic hints.
type richText struct {
	text             []byte
	inside, phonetic bool
}

func (r *richText) take(token xml.Token) error {
	switch t := token.(type) {
	case xml.StartElement:
		r.inside, r.phonetic = t.Name.Local == "t" || t.Name.Local == "v", r.phonetic || t.Name.Local == "rPh"
	case xml.EndElement:
		r.inside, r.phonetic = false, r.phonetic && t.Name.Local != "rPh"
	case xml.CharData:
		if r.inside && !r.phonetic {
			if r.text = append(r.text, t...); len(r.text) > sheet.MaxRowBytes {
				return sheet.ErrLongRow
			}
		}
	}
	return nil
}

// drain gives the text, which is good until the next take.
func (r *richText) drain() []byte {
	text := r.text
	r.text = r.text[:0]
	return text
}

var escapes = regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`)

// unescape reads _x000D_, which is how a workbook stores characters that XML cannot.
func unescape(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	return escapes.ReplaceAllFunc(text, func(run []byte) []byte {
		var units []uint16
		for escape := range slices.Chunk(run, len("_x000D_")) {
			unit, _ := strconv.ParseUint(string(escape[2:6]), 16, 16) // the pattern admits only hex digits
			units = append(units, uint16(unit))
		}
		return []byte(string(utf16.Decode(units)))
	})
}
