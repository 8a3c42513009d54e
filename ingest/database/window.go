package database

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/dchest/siphash"
)

// windowRows is the most rows that are remembered from one run to the next, at 8 bytes each.
const windowRows = 1_000_000

// digest identifies a set of rows in any order. A sum, unlike XOR, tells a pair of equal rows from none.
type digest struct {
	Rows int64  `json:"rows"`
	Sum  uint64 `json:"sum,string"`
}

func (d *digest) add(hash uint64) { d.Rows, d.Sum = d.Rows+1, d.Sum+hash }

func (d digest) String() string { return fmt.Sprintf("%d-%016x", d.Rows, d.Sum) }

// hasher hashes some cells of a row, each after its length. It is keyed, since they may be masked.
type hasher struct {
	secret [16]byte
	cells  []int
	buffer []byte
}

func (h *hasher) hash(cells [][]byte) uint64 {
	h.buffer = h.buffer[:0]
	for _, at := range h.cells {
		h.buffer = append(binary.AppendUvarint(h.buffer, uint64(len(cells[at]))), cells[at]...)
	}
	return siphash.Hash(binary.LittleEndian.Uint64(h.secret[:]), binary.LittleEndian.Uint64(h.secret[8:]), h.buffer)
}

// Memory keeps windows between runs.
type Memory interface {
	Window(ctx context.Context, feed, id string) ([]byte, error)
	SaveWindow(ctx context.Context, feed, id, inUse string, hashes []byte) error
}

// window has the hashes of rows that a run has read and the next will meet again: those at the
// cursor's end or within its overlap, and those whose cursor is null.
type window struct {
	hashes []uint64
	// met counts, at the first of equal hashes, how many of them were taken.
	met []uint32
}

func (r *Reading) recall(ctx context.Context) (*window, error) {
	w := &window{}
	if !r.remembers() || r.at.Window.Rows == 0 {
		return w, nil
	}
	stored, err := r.Memory.Window(ctx, r.feed.Name, r.at.Window.String())
	for hash := range slices.Chunk(stored, 8) {
		w.hashes = append(w.hashes, binary.LittleEndian.Uint64(hash))
	}
	w.met = make([]uint32, len(w.hashes))
	return w, err
}

func (r *Reading) remember(ctx context.Context, w *window, id digest) error {
	if len(w.hashes) == 0 || id == r.at.Window {
		return nil
	}
	slices.Sort(w.hashes)
	stored := make([]byte, 0, 8*len(w.hashes))
	for _, hash := range w.hashes {
		stored = binary.LittleEndian.AppendUint64(stored, hash)
	}
	return r.Memory.SaveWindow(ctx, r.feed.Name, id.String(), r.committed.Window.String(), stored)
}

func (w *window) add(hash uint64) {
	if len(w.hashes) < windowRows {
		w.hashes = append(w.hashes, hash)
	}
}

// take tells whether a row was read before. Of equal rows, only as many were as the window has.
func (w *window) take(hash uint64) bool {
	first, found := slices.BinarySearch(w.hashes, hash)
	if !found {
		return false
	}
	next := first + int(w.met[first])
	if next == len(w.hashes) || w.hashes[next] != hash {
		return false
	}
	w.met[first]++
	return true
}
