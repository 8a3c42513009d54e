// Package window remembers, from one run to the next, the rows that a source will give again.
package window

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/dchest/siphash"
)

// MaxRows is the most rows that are remembered, at 8 bytes each.
const MaxRows = 1_000_000

// Hash stands for a row. It is keyed, since the row may have values that are masked.
func Hash(secret [16]byte, row []byte) uint64 {
	return siphash.Hash(binary.LittleEndian.Uint64(secret[:]), binary.LittleEndian.Uint64(secret[8:]), row)
}

// Digest identifies a set of rows in any order. A sum, unlike XOR, tells a pair of equal rows from none.
type Digest struct {
	Rows int64  `json:"rows"`
	Sum  uint64 `json:"sum,string"`
}

// Add counts a row in.
func (d *Digest) Add(hash uint64) { d.Rows, d.Sum = d.Rows+1, d.Sum+hash }

func (d Digest) String() string { return fmt.Sprintf("%d-%016x", d.Rows, d.Sum) }

// Memory keeps windows between runs.
type Memory interface {
	Window(ctx context.Context, feed, id string) ([]byte, error)
	SaveWindow(ctx context.Context, feed, id, inUse string, hashes []byte) error
}

// Window has the hashes of rows that a run has read and the next will meet again: those at the
// cursor's end or within its overlap, and those whose cursor is null.
type Window struct {
	hashes []uint64
	// met counts, at the first of equal hashes, how many of them were taken.
	met []uint32
}

// Recall gives a window that was saved, or an empty one if it is gone.
func Recall(ctx context.Context, memory Memory, feed string, id Digest) (*Window, error) {
	w := &Window{}
	if id.Rows == 0 {
		return w, nil
	}
	stored, err := memory.Window(ctx, feed, id.String())
	for hash := range slices.Chunk(stored, 8) {
		w.hashes = append(w.hashes, binary.LittleEndian.Uint64(hash))
	}
	w.met = make([]uint32, len(w.hashes))
	return w, err
}

// Save stores the window beside the one that the committed position names.
func (w *Window) Save(ctx context.Context, memory Memory, feed string, id, inUse Digest) error {
	if len(w.hashes) == 0 {
		return nil
	}
	slices.Sort(w.hashes)
	stored := make([]byte, 0, 8*len(w.hashes))
	for _, hash := range w.hashes {
		stored = binary.LittleEndian.AppendUint64(stored, hash)
	}
	return memory.SaveWindow(ctx, feed, id.String(), inUse.String(), stored)
}

// Len counts the rows.
func (w *Window) Len() int64 { return int64(len(w.hashes)) }

// Add does nothing past MaxRows.
func (w *Window) Add(hash uint64) {
	if len(w.hashes) < MaxRows {
		w.hashes = append(w.hashes, hash)
	}
}

// Take tells whether a row was read before. Of equal rows, only as many were as the window has.
func (w *Window) Take(hash uint64) bool {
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

// Untaken lists the rows that have not been met again.
func (w *Window) Untaken() (hashes []uint64) {
	taken := uint32(0)
	for i, hash := range w.hashes {
		if taken += w.met[i]; taken > 0 {
			taken--
		} else {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}
