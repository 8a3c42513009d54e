package sheet

import (
	"encoding/binary"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/spool"
)

// Strings is the table that text cells point into. Strings lie in the order of their
// first use, so those that repeat are mostly in the part that stays in memory.
type Strings struct {
	text *spool.Spool
	// bounds has the offset at which each string starts, and the one at which the last ends.
	bounds  *spool.Spool
	scratch [16]byte
}

// NewStrings makes an empty table. Close it after use.
func NewStrings() *Strings {
	s := &Strings{text: spool.New(8 << 20), bounds: spool.New(4 << 20)}
	_ = s.Add(nil) // the first bound is kept in memory
	return s
}

// Close frees the table.
func (s *Strings) Close() {
	s.text.Close()
	s.bounds.Close()
}

// Add copies the next string.
func (s *Strings) Add(text []byte) error {
	if _, err := s.text.Write(text); err != nil {
		return err
	}
	_, err := s.bounds.Write(binary.LittleEndian.AppendUint64(s.scratch[:0], uint64(s.text.Size())))
	return err
}

// Append writes the string at an index.
func (s *Strings) Append(out []byte, at int64) ([]byte, error) {
	if at < 0 || at >= s.bounds.Size()/8-1 {
		return out, Damaged(message.Error("sheet.string_missing"))
	}
	if _, err := s.bounds.ReadAt(s.scratch[:], 8*at); err != nil {
		return out, err
	}
	start := int64(binary.LittleEndian.Uint64(s.scratch[:]))
	end := len(out) + int(int64(binary.LittleEndian.Uint64(s.scratch[8:]))-start)
	grown := slices.Grow(out, end-len(out))[:end]
	_, err := s.text.ReadAt(grown[len(out):], start)
	return grown, err
}
