package ingest

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/spool"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A long table may come in any order, so its rows are kept until its end. Past pivotMemory they
// are dealt into buckets on disk by their `by` cells, and each bucket is pivoted alone.
const (
	pivotMemory    = 8 << 20
	pivotBuckets   = 128
	maxBucketBytes = 32 << 20
)

// pivoter makes one record of the rows that agree in their `by` cells.
type pivoter struct {
	*collector
	// from has the cells of `by`, the name and the value in a long row.
	from     []int
	by       int
	readings *namedCells

	// held has rows as their line, their key, their reading's cell and their value. A key is the `by` cells.
	held    []byte
	buckets []*spool.Spool
	cells   [][]byte
	key     []byte

	rows, leftOut int64
}

func (s *source) pivot(long *header) (sink, error) {
	settings := s.settings.Pivot
	p := &pivoter{by: len(settings.By)}
	for _, w := range s.wanted {
		at, err := long.take(w.name)
		if err != nil {
			return nil, err
		}
		p.from = append(p.from, at)
	}
	readings := slices.DeleteFunc(columnWants(s.reading.feed), func(w want) bool {
		return slices.ContainsFunc(s.wanted[:p.by], func(by want) bool { return by.folded == w.folded })
	})
	p.readings = newNamedCells(readings, foldName)
	wide := newHeader(nil, slices.Concat(settings.By, namesOf(readings)))
	wide.commaAmbiguous = long.commaAmbiguous
	var err error
	p.collector, err = s.layOut(wide)
	return p, err
}

func (p *pivoter) add(long *Record) error {
	p.cells = pick(p.cells[:0], long.Cells, p.from)
	name, value := trim(p.cells[p.by]), p.cells[p.by+1]
	if long.Skipped {
		return p.addSkipped(long, name, value)
	}
	p.rows++
	if long.Malformed != nil {
		return p.collector.add(&Record{Line: long.Line, Cells: p.cells[:p.by], Malformed: long.Malformed, Raw: long.Raw})
	}
	if len(name) == 0 {
		return p.collector.add(&Record{Line: long.Line, Cells: p.cells[:p.by], Malformed: message.New("record.reading_unnamed"), Raw: joinCells(p.cells)})
	}
	p.readings.reset()
	p.readings.set(name, nil)
	cell := p.readings.slotOf(name).cell
	if cell == 0 {
		p.leftOut++
		return nil
	}
	p.key = p.key[:0]
	for _, by := range p.cells[:p.by] {
		p.key = warehouse.AppendString(p.key, trim(by))
	}
	p.held = warehouse.AppendString(binary.AppendUvarint(warehouse.AppendString(binary.AppendUvarint(p.held, uint64(long.Line)), p.key), uint64(cell-1)), value)
	if len(p.held) < pivotMemory {
		return nil
	}
	return p.deal()
}

// addSkipped passes on a row that `skip_last` drops, with its value for every reading, if it names one of them.
func (p *pivoter) addSkipped(long *Record, name, value []byte) error {
	if !slices.ContainsFunc(p.readings.wanted, func(w want) bool { return w.folded == foldName(string(name)) }) {
		return nil
	}
	cells := append(p.cells[:p.by:p.by], slices.Repeat([][]byte{value}, len(p.readings.wanted))...)
	return p.collector.add(&Record{Line: long.Line, Cells: cells, Malformed: long.Malformed, Skipped: true})
}

// heldRow is a long row as it is kept.
type heldRow struct {
	line, reading uint64
	key, value    []byte
}

func nextHeld(held packed) (row heldRow, rest []byte) {
	row = heldRow{line: held.number(), key: held.text(), reading: held.number(), value: held.text()}
	return row, held
}

func (p *pivoter) deal() error {
	for len(p.buckets) < pivotBuckets {
		p.buckets = append(p.buckets, p.source.newSpool(0))
	}
	for held := p.held; len(held) > 0; {
		row, rest := nextHeld(held)
		bucket := p.buckets[crc32.ChecksumIEEE(row.key)%pivotBuckets]
		if _, err := bucket.Write(held[:len(held)-len(rest)]); err != nil {
			return err
		}
		held = rest
		if bucket.Size() > maxBucketBytes {
			return message.Error("file.pivot_too_large", "limit", pivotBuckets*maxBucketBytes>>30)
		}
	}
	p.held = p.held[:0]
	return nil
}

func (p *pivoter) flush() error {
	if err := p.readings.check(); err != nil {
		return err
	}
	p.source.countReshaped(p.rows)
	if p.leftOut > 0 {
		p.source.notice(message.Text("file.pivot_rows_left_out", "rows", p.leftOut, "readings", quoteAll(p.readings.leftOut)))
	}
	if p.buckets == nil {
		return p.gather(p.held)
	}
	if err := p.deal(); err != nil {
		return err
	}
	for _, bucket := range p.buckets {
		p.held = slices.Grow(p.held[:0], int(bucket.Size()))[:bucket.Size()]
		if _, err := bucket.ReadAt(p.held, 0); err != nil {
			return err
		}
		bucket.Close()
		if err := p.gather(p.held); err != nil {
			return err
		}
	}
	return nil
}

// gather makes records in the order of their first rows. A row that repeats a reading is malformed.
func (p *pivoter) gather(held []byte) error {
	var groups [][]int32
	byKey := map[string]int{}
	for rest := held; len(rest) > 0; {
		offset := int32(len(held) - len(rest))
		var row heldRow
		row, rest = nextHeld(rest)
		at, known := byKey[string(row.key)]
		if !known {
			at, byKey[string(row.key)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], offset)
	}
	cells, filled := make([][]byte, p.by+len(p.readings.wanted)), make([]bool, len(p.readings.wanted))
	for _, group := range groups {
		clear(cells)
		clear(filled)
		first, _ := nextHeld(held[group[0]:])
		for i, key := 0, packed(first.key); i < p.by; i++ {
			cells[i] = key.text()
		}
		for _, offset := range group {
			row, _ := nextHeld(held[offset:])
			if !filled[row.reading] {
				cells[p.by+int(row.reading)], filled[row.reading] = row.value, true
				continue
			}
			name := p.readings.wanted[row.reading].name
			err := p.collector.add(&Record{
				Line: int64(row.line), Cells: cells[:p.by], Raw: joinCells(append(cells[:p.by:p.by], []byte(name), row.value)),
				Malformed: message.New("record.reading_repeated", "line", first.line, "reading", name),
			})
			if err != nil {
				return err
			}
		}
		if err := p.collector.add(&Record{Line: int64(first.line), Cells: cells}); err != nil {
			return err
		}
	}
	return p.collector.flush()
}
