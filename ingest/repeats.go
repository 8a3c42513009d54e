package ingest

import (
	"math/bits"
	"sync/atomic"
)

// The filter has a word for about every record, between these bounds. A fuller one only suspects more rows.
const (
	bytesPerWord         = 64
	leastWords, maxWords = 1 << 12, 1 << 22
)

// repeatFilter is a Bloom filter of keys, which the workers share. A key's bits lie in one word and
// are set in one step, so of any two rows with one key, the second is always suspected.
type repeatFilter []atomic.Uint64

// newRepeatFilter is for input of so many bytes, or of unknown size if that is 0.
func newRepeatFilter(size int64) repeatFilter {
	if size == 0 {
		size = maxWords / 4 * bytesPerWord
	}
	return make(repeatFilter, 1<<bits.Len64(uint64(min(max(size/bytesPerWord, leastWords), maxWords)-1)))
}

// suspect adds the hashes of some keys. For each it appends 1 if it may have been added before, and else 0.
func (f repeatFilter) suspect(to []byte, hashes []uint64) []byte {
	const run = 64
	last := uint64(len(f) - 1)
	for i, hash := range hashes {
		// Loads miss the cache side by side, and locked writes one after another.
		if i%run == 0 {
			for _, next := range hashes[i:min(i+run, len(hashes))] {
				f[next&last].Load()
			}
		}
		mark := uint64(1)<<(hash>>58) | 1<<(hash>>52&63) | 1<<(hash>>46&63) | 1<<(hash>>40&63)
		if f[hash&last].Or(mark)&mark == mark {
			to = append(to, 1)
		} else {
			to = append(to, 0)
		}
	}
	return to
}
