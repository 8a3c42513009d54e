package ingest

import (
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// unpivoter makes a record of each reading in a wide row, empty ones too, so that every cell is accounted for.
type unpivoter struct {
	*collector
	// kept are the cells that each record repeats.
	kept     []int
	readings []reshaped
	record   Record
	rows     int64
}

// reshaped is one reading of a wide row: its name, and its cell for each of `values`, or -1.
type reshaped struct {
	name  []byte
	cells []int
}

// keptWants lists the names that the columns read from the wide row itself.
func keptWants(feed *project.Feed) []want {
	unpivot := feed.Source.Unpivot
	return slices.DeleteFunc(columnWants(feed), func(w want) bool {
		return w.folded == foldName(unpivot.Name) ||
			slices.ContainsFunc(unpivot.Values, func(m project.Melt) bool { return w.folded == foldName(m.Name) })
	})
}

func (s *source) unpivot(wide *header) (sink, error) {
	u, settings := &unpivoter{}, s.settings.Unpivot
	var names []string
	for _, w := range keptWants(s.reading.feed) {
		if at, err := wide.take(w.name); err != nil {
			return nil, err
		} else if at >= 0 {
			u.kept, names = append(u.kept, at), append(names, w.name)
		}
	}
	names = append(names, settings.Name)
	// A column goes to the first of `values` that it fits.
	for i, melt := range settings.Values {
		names = append(names, melt.Name)
		for _, from := range melt.From {
			matches, err := wide.takeAll(patternWant(from))
			if err != nil {
				return nil, err
			}
			for _, m := range matches {
				at := slices.IndexFunc(u.readings, func(r reshaped) bool { return string(r.name) == m.label })
				if at < 0 {
					at, u.readings = len(u.readings), append(u.readings, reshaped{[]byte(m.label), slices.Repeat([]int{-1}, len(settings.Values))})
				}
				if u.readings[at].cells[i] >= 0 {
					return nil, message.Error("file.unpivot_ambiguous", "column", melt.Name, "label", m.label)
				}
				u.readings[at].cells[i] = m.cell
			}
		}
	}
	long := newHeader(nil, names)
	long.commaAmbiguous = wide.commaAmbiguous
	var err error
	u.collector, err = s.layOut(long)
	return u, err
}

// takeAll takes the column of a name, or those that fit a pattern and are not yet used.
func (h *header) takeAll(w want) ([]match, error) {
	if w.pattern == nil || h.cells[w.folded] != nil {
		at, err := h.take(w.name)
		return []match{{at, w.name}}, err
	}
	matches := slices.DeleteFunc(h.matches(w), func(m match) bool { return h.used[m.cell] })
	if len(matches) == 0 {
		return nil, message.Error("file.unpivot_unmatched", "column", w.name)
	}
	for _, m := range matches {
		h.used[m.cell] = true
	}
	return matches, nil
}

// add passes a malformed row on as one record.
func (u *unpivoter) add(wide *Record) error {
	if !wide.Skipped {
		u.rows++
	}
	u.record = Record{Line: wide.Line, Skipped: wide.Skipped, Malformed: wide.Malformed, Raw: wide.Raw, Cells: pick(u.record.Cells[:0], wide.Cells, u.kept)}
	if wide.Malformed != nil {
		return u.collector.add(&u.record)
	}
	for _, reading := range u.readings {
		u.record.Cells = pick(append(u.record.Cells[:len(u.kept)], reading.name), wide.Cells, reading.cells)
		if err := u.collector.add(&u.record); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpivoter) flush() error {
	u.source.countReshaped(u.rows)
	return u.collector.flush()
}

// pick appends some of a record's cells. One that it lacks is empty.
func pick(out, cells [][]byte, places []int) [][]byte {
	for _, at := range places {
		if at >= 0 && at < len(cells) {
			out = append(out, cells[at])
		} else {
			out = append(out, nil)
		}
	}
	return out
}

// countReshaped records how many rows a file had before a pivot or an unpivot made records of them.
func (s *source) countReshaped(rows int64) {
	s.reading.update(s.index, func(t *Tally) { t.Details.Reshaped += rows })
}
