package sheet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/decant-etl/decant/internal/base/spool"
)

// Recorder keeps the sheets of a form that must be read to its end before its sheets are known.
// Close it after use.
type Recorder struct {
	// tracks has the rows. Sheets that are recorded at the same time each need their own.
	tracks  []*spool.Spool
	sheets  []Sheet
	merges  int
	scratch []byte
}

// Recording is one sheet of a Recorder.
type Recording struct {
	of         *Recorder
	track      *spool.Spool
	start, end int64
	merges     Merges
}

// Start adds a sheet, and ends the one before it on the same track. Tracks count from 0.
func (r *Recorder) Start(name string, track int) (*Recording, error) {
	if len(r.sheets) == MaxSheets {
		return nil, ErrSheets
	}
	for len(r.tracks) <= track {
		r.tracks = append(r.tracks, spool.New(256<<10))
	}
	s := &Recording{of: r, track: r.tracks[track], start: r.tracks[track].Size(), end: r.tracks[track].Size()}
	r.sheets = append(r.sheets, Sheet{Name: name, Read: func() ([]Merge, Rows, error) { return s.merges.FromTheTop(), s.replay, nil }})
	return s, nil
}

// Sheets lists what was recorded, in the order of the starts.
func (r *Recorder) Sheets() []Sheet { return r.sheets }

// Close frees the rows.
func (r *Recorder) Close() {
	for _, track := range r.tracks {
		track.Close()
	}
}

// Merge adds a merged range, unless that is a single cell.
func (s *Recording) Merge(m Merge) error {
	if m.Top == m.Bottom && m.Left == m.Right {
		return nil
	}
	if s.of.merges++; s.of.merges > maxMerges {
		return errMerges
	}
	return s.merges.Add(m)
}

// EndMerges cuts off the ranges that reach below a row, among those that start at or below another.
func (s *Recording) EndMerges(top, bottom int) {
	for i := len(s.merges) - 1; i >= 0 && int(s.merges[i].top) >= top; i-- {
		s.merges[i].bottom = int32(min(int(s.merges[i].bottom), bottom))
	}
}

// Add copies a row. Empty cells take no room.
func (s *Recording) Add(row *Row) error {
	if len(row.Cells) == 0 {
		return nil
	}
	out := binary.AppendUvarint(s.of.scratch[:0], uint64(row.Number))
	for i, cell := range row.Cells {
		if len(cell) > 0 || row.Kinds[i] != Text {
			out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(i+1)), uint64(len(cell)+1))
			out = append(append(out, byte(row.Kinds[i])), cell...)
		}
	}
	s.of.scratch = append(out, 0)
	_, err := s.track.Write(s.of.scratch)
	s.end = s.track.Size()
	return err
}

func (s *Recording) replay(visit func(*Row) error) error {
	in := bufio.NewReader(io.NewSectionReader(s.track, s.start, s.end-s.start))
	for row := new(Row); ; {
		number, err := binary.ReadUvarint(in)
		if errors.Is(err, io.EOF) {
			return nil
		}
		row.Reset(int(number))
		if err == nil {
			err = row.readCells(in)
		}
		if err == nil {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
}

func (r *Row) readCells(in *bufio.Reader) error {
	for {
		column, err := binary.ReadUvarint(in)
		if err != nil || column == 0 {
			return err
		}
		size, err := binary.ReadUvarint(in)
		if err != nil {
			return err
		}
		r.scratch = slices.Grow(r.scratch[:0], int(size))[:size]
		if _, err := io.ReadFull(in, r.scratch); err != nil {
			return err
		}
		if err := r.Set(int(column-1), Kind(r.scratch[0]), r.scratch[1:]); err != nil {
			return err
		}
	}
}
