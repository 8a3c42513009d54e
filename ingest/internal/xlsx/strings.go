package xlsx

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/spool"
)

// maxRowBytes bounds the text of a row, and so of a cell.
const maxRowBytes = 1 << 20

var errLongRow = message.Error("xlsx.row_too_long", "limit", maxRowBytes>>20)

// sharedStrings is the table that text cells point into. Strings lie in the order of their
// first use, so those that repeat are mostly in the part that stays in memory.
type sharedStrings struct {
	text *spool.Spool
	// bounds has the offset at which each string starts, and the one at which the last ends.
	bounds  *spool.Spool
	scratch [16]byte
}

func newSharedStrings() *sharedStrings {
	return &sharedStrings{text: spool.New(8 << 20), bounds: spool.New(4 << 20)}
}

func (s *sharedStrings) close() {
	s.text.Close()
	s.bounds.Close()
}

func (s *sharedStrings) add(text []byte) error {
	if _, err := s.text.Write(text); err != nil {
		return err
	}
	_, err := s.bounds.Write(binary.LittleEndian.AppendUint64(s.scratch[:0], uint64(s.text.Size())))
	return err
}

func (s *sharedStrings) appendTo(out, index []byte) ([]byte, error) {
	at, err := strconv.ParseInt(string(bytes.TrimSpace(index)), 10, 64)
	if err != nil || at < 0 || at >= s.bounds.Size()/8-1 {
		return out, damaged(message.Error("xlsx.string_missing"))
	}
	if _, err := s.bounds.ReadAt(s.scratch[:], 8*at); err != nil {
		return out, err
	}
	start := int64(binary.LittleEndian.Uint64(s.scratch[:]))
	end := len(out) + int(int64(binary.LittleEndian.Uint64(s.scratch[8:]))-start)
	grown := slices.Grow(out, end-len(out))[:end]
	_, err = s.text.ReadAt(grown[len(out):], start)
	return grown, err
}

func (w *Workbook) readStrings(part string) error {
	if err := w.strings.add(nil); err != nil {
		return err
	}
	var item richText
	return w.tokens(part, func(token xml.Token) error {
		if end, ok := token.(xml.EndElement); !ok || end.Name.Local != "si" {
			return item.take(token)
		}
		return w.strings.add(unescape(item.drain()))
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
			if r.text = append(r.text, t...); len(r.text) > maxRowBytes {
				return errLongRow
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
