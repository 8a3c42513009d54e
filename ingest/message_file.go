package ingest

import (
	"bufio"
	"bytes"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

// asFile reads a message by a file's reader. It is tried first, since a file that fails must leave no records.
func (r *messageReader) asFile(format string) error {
	readInto := func(divert func(*header) (sink, error)) error {
		s := *r.source
		s.content = content{encoding: r.settings.Encoding, bytes: bufio.NewReader(bytes.NewReader(r.message.Body))}
		s.divert, s.wanted = divert, slices.Clone(s.wanted)
		for i, w := range s.wanted {
			s.wanted[i].optional = w.optional || slices.ContainsFunc(r.message.Fields, func(f Field) bool { return foldName(f.Name) == w.folded })
		}
		return formats[format](&s)
	}
	if err := readInto(func(h *header) (sink, error) { _, err := r.relayOf(h); return discard{}, err }); err != nil {
		return r.malformed(1, r.message.Body, message.Of(err))
	}
	return readInto(func(h *header) (sink, error) { return r.relayOf(h) })
}

// relay passes the records of a file's reader on, with their cells in the tree's order.
type relay struct {
	discard
	to    *messageReader
	cells []int
}

func (r *messageReader) relayOf(h *header) (y *relay, err error) {
	y = &relay{to: r, cells: make([]int, len(r.source.wanted))}
	for i := 0; i < len(y.cells) && err == nil; i++ {
		y.cells[i], err = h.take(r.source.wanted[i].name)
	}
	return y, err
}

func (y *relay) add(record *Record) error {
	r := y.to
	r.reset()
	for i, at := range y.cells {
		if at >= 0 && at < len(record.Cells) {
			r.put(slot{cell: i + 1, exact: true}, record.Cells[at])
		}
	}
	r.filled, r.record = true, Record{Line: record.Line, Cells: r.record.Cells, Malformed: record.Malformed, Raw: record.Raw}
	return r.tree.add(&r.record)
}
