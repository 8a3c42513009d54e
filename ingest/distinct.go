package ingest

import "github.com/dchest/siphash"

// distinctBudget is how many hashes a profile keeps over all columns.
const distinctBudget = 2_000_000

// distinctCounter is exact until it is full. From then on it keeps an ever smaller share of the hashes.
type distinctCounter struct {
	hashes map[uint64]struct{}
	most   int
	// sampling is how many low bits of a kept hash are zero.
	sampling uint
	repeats  bool
}

func newDistinctCounter(columns int) distinctCounter {
	return distinctCounter{hashes: map[uint64]struct{}{}, most: distinctBudget / columns}
}

func (d *distinctCounter) sampled(hash uint64) bool { return hash&(1<<d.sampling-1) == 0 }

func (d *distinctCounter) add(text []byte) {
	hash := siphash.Hash(0, 0, text)
	if !d.sampled(hash) {
		return
	}
	if _, seen := d.hashes[hash]; seen {
		d.repeats = true
		return
	}
	d.hashes[hash] = struct{}{}
	if len(d.hashes) > d.most {
		d.sampling++
		for kept := range d.hashes {
			if !d.sampled(kept) {
				delete(d.hashes, kept)
			}
		}
	}
}

func (d *distinctCounter) count() int64 { return int64(len(d.hashes)) << d.sampling }
