package ingest

import (
	"math/rand/v2"
	"sync"
	"testing"
)

func TestOfTwoRowsWithOneKeyOneIsSuspected(t *testing.T) {
	random, hashes := rand.New(rand.NewPCG(1, 2)), make([]uint64, 50_000)
	for i := range hashes {
		hashes[i] = random.Uint64()
	}
	filter := newRepeatFilter(int64(len(hashes)) * bytesPerWord)
	var flags [2][]byte
	var workers sync.WaitGroup
	for i := range flags {
		workers.Go(func() { flags[i] = filter.suspect(nil, hashes) })
	}
	workers.Wait()
	both := 0
	for i := range hashes {
		if flags[0][i]+flags[1][i] == 0 {
			t.Fatalf("key %d came twice unsuspected", i)
		}
		both += int(flags[0][i] & flags[1][i])
	}
	if both > len(hashes)/100 {
		t.Errorf("%d of %d new keys were suspected", both, len(hashes))
	}
}
