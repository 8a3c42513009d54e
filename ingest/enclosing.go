package ingest

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/spool"
)

// climb splits a path such as ../../no into how far it climbs and the rest.
func climb(path string) (levels int, rest string) {
	for ; strings.HasPrefix(path, "../"); levels++ {
		path = path[len("../"):]
	}
	return levels, path
}

// enclosing is an object around the records, some of whose fields the feed reads. Those may come after
// the records, which therefore wait for its end.
type enclosing struct {
	// levels is 1 for the object that holds the records, 2 for the one around that, and so on.
	levels int
	fields *namedCells
	// cells has the place of each field in a record.
	cells []int
	// fault says why the fields cannot be read, which costs the records.
	fault *message.Message
	// met counts the elements of each name that is read, in XML.
	met map[string]int
	// waiting has each record after its length.
	waiting *spool.Spool

	in      *bufio.Reader
	scratch []byte
	record  Record
}

// enclosingOf lists the objects that the wanted names climb to, from the inside.
func enclosingOf(wanted []want) (all []*enclosing) {
	wants, cells := map[int][]want{}, map[int][]int{}
	for i, w := range wanted {
		if levels, rest := climb(w.name); levels > 0 {
			wants[levels], cells[levels] = append(wants[levels], want{name: rest}), append(cells[levels], i)
		}
	}
	for _, levels := range slices.Sorted(maps.Keys(wants)) {
		all = append(all, &enclosing{levels: levels, fields: newNamedCells(wants[levels], foldPath), cells: cells[levels], met: map[string]int{}, in: bufio.NewReader(nil)})
	}
	return all
}

// around is the object so many levels above the records, or nil if none of its fields is read.
func (t *tree) around(levels int) *enclosing {
	for _, e := range t.enclosing {
		if e.levels == levels {
			return e
		}
	}
	return nil
}

// holder is the object at a depth of the path, if its member of a name is read as a field. The member that the path names
// is none, since the records lie in it.
func (t *tree) holder(depth int, name string) *enclosing {
	e := t.around(len(t.path) - depth)
	if e == nil || !e.wants(name) || t.path[depth] != "*" && t.onPath(depth, name) {
		return nil
	}
	return e
}

// wants tells whether a member of the object is a field that is read, or holds one.
func (e *enclosing) wants(name string) bool {
	name = foldPath(name)
	return slices.ContainsFunc(e.fields.folded, func(path string) bool { return path == name || strings.HasPrefix(path, name+".") })
}

// readInto has the values that read finds go to an enclosing object, and not to a record.
func (t *tree) readInto(e *enclosing, read func() error) error {
	own := t.namedCells
	t.namedCells = e.fields
	defer func() { t.namedCells = own }()
	return read()
}

// enter starts an object.
func (t *tree) enter(levels int) {
	if e := t.around(levels); e != nil {
		e.fields.reset()
		clear(e.met)
		e.waiting, e.fault = spool.New(1<<20), nil
	}
}

// leave ends an object, and gives its fields to the records in it.
func (t *tree) leave(levels int) error {
	e := t.around(levels)
	if e == nil {
		return nil
	}
	defer e.close()
	if name := e.fields.repeated; name != "" {
		e.fault = message.New("record.name_repeated", "name", strings.Repeat("../", levels)+name)
	}
	for e.in.Reset(io.NewSectionReader(e.waiting, 0, e.waiting.Size())); ; {
		if err := e.next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for i, at := range e.cells {
			e.record.Cells[at], t.seen[at] = e.fields.cells[i], t.seen[at] || e.fields.seen[i]
		}
		if e.fault != nil && e.record.Malformed == nil {
			e.record.Malformed, e.record.Raw = e.fault, joinCells(e.record.Cells)
		}
		if err := t.passOut(&e.record, levels); err != nil {
			return err
		}
	}
}

// passOut hands a record to the next open object that lies further out than so many levels, or else to the sink.
func (t *tree) passOut(record *Record, levels int) error {
	for _, e := range t.enclosing {
		if e.levels > levels && e.waiting != nil {
			e.scratch = appendRecord(append(e.scratch[:0], 0, 0, 0, 0), record)
			binary.LittleEndian.PutUint32(e.scratch, uint32(len(e.scratch)-4))
			_, err := e.waiting.Write(e.scratch)
			return err
		}
	}
	return t.to.add(record)
}

func (e *enclosing) next() error {
	length, err := e.in.Peek(4)
	if err != nil {
		return err
	}
	size := 4 + int(binary.LittleEndian.Uint32(length))
	e.scratch = slices.Grow(e.scratch[:0], size)[:size]
	if _, err := io.ReadFull(e.in, e.scratch); err != nil {
		return err
	}
	stored := packed(e.scratch[4:])
	stored.record(&e.record)
	return nil
}

func (e *enclosing) close() {
	if e.waiting != nil {
		e.waiting.Close()
		e.waiting = nil
	}
}

// close frees the records that still wait after a failure.
func (t *tree) close() {
	for _, e := range t.enclosing {
		e.close()
	}
}
