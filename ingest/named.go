package ingest

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// namedCells builds records from values that each come with their name, as in JSON and XML.
type namedCells struct {
	wanted []want
	fold   func(string) string
	folded []string
	// slots remembers where each name goes.
	slots   map[string]slot
	seen    []bool
	leftOut []string

	// The record in the making.
	cells    [][]byte
	filledBy []slot
	filled   bool
	repeated string
}

// slot is a cell, counted from 1, or 0 for a name that is not wanted. An exact name takes the cell
// from one that only folds alike.
type slot struct {
	cell         int
	exact, noted bool
}

// maxNames bounds the names that are remembered, since a file may use its data as names.
const maxNames = 5 * project.MaxColumns

func newNamedCells(wanted []want, fold func(string) string) *namedCells {
	n := &namedCells{
		wanted: wanted, fold: fold, slots: map[string]slot{},
		seen: make([]bool, len(wanted)), cells: make([][]byte, len(wanted)), filledBy: make([]slot, len(wanted)),
	}
	for i, w := range wanted {
		n.folded, n.slots[w.name] = append(n.folded, fold(w.name)), slot{cell: i + 1, exact: true}
	}
	return n
}

func (n *namedCells) slotOf(name []byte) slot {
	found, known := n.slots[string(name)]
	if !known {
		found.cell = slices.Index(n.folded, n.fold(string(name))) + 1
		if len(n.slots) < maxNames {
			n.slots[string(name)] = found
		}
	}
	return found
}

// set copies a value into the record, and returns the copy if the name is wanted.
func (n *namedCells) set(name, value []byte) []byte {
	n.filled = n.filled || len(trim(value)) > 0
	to := n.slotOf(name)
	if to.cell == 0 && !to.noted && len(n.slots) < maxNames {
		n.leftOut, n.slots[string(name)] = append(n.leftOut, string(name)), slot{noted: true}
	}
	return n.put(to, value)
}

// put is set for a value that has others inside it, which is not missed if it is not wanted.
func (n *namedCells) put(to slot, value []byte) []byte {
	if to.cell == 0 {
		return nil
	}
	i := to.cell - 1
	if earlier := n.filledBy[i]; earlier == to {
		n.repeated = n.wanted[i].name
	} else if !earlier.exact {
		n.cells[i], n.filledBy[i], n.seen[i] = append(n.cells[i][:0], value...), to, true
		return n.cells[i]
	}
	return nil
}

func (n *namedCells) reset() {
	for i := range n.cells {
		n.cells[i], n.filledBy[i] = n.cells[i][:0], slot{}
	}
	n.filled, n.repeated = false, ""
}

// complete puts the cells into the record. One that holds nothing gets none, and is no record.
func (n *namedCells) complete(record *Record) {
	if n.repeated != "" && record.Malformed == nil {
		record.Malformed = message.New("record.name_repeated", "name", n.repeated)
	}
	record.Cells = record.Cells[:0]
	if n.filled || record.Malformed != nil {
		record.Cells = append(record.Cells, n.cells...)
	}
}

// check fails if the records, of which there must be some, never had a needed name.
func (n *namedCells) check() error {
	var missing []string
	for i, w := range n.wanted {
		if !n.seen[i] && !w.optional {
			missing = append(missing, w.name)
		}
	}
	if missing == nil || n.leftOut == nil && !slices.Contains(n.seen, true) {
		return nil
	}
	return lacking("file.records_lack", missing, n.leftOut)
}

var pathSigns = strings.NewReplacer("$.", "", "/", ".", "[", ".", "]", "", "@", "")

// foldPath makes a.b, a/b, $.a.b and a/@b equal.
func foldPath(path string) string {
	levels, rest := climb(path)
	return strings.Repeat("../", levels) + strings.Trim(pathSigns.Replace(foldName(rest)), ".")
}
