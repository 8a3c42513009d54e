package database

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAMarkListsExactlyTheEntriesThatWereRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var entries []int64
		var runs entryRuns
		for entry := int64(0); random.IntN(30) > 0; entry += 1 + random.Int64N(3) {
			entries, runs = append(entries, entry), runs.with(entry)
		}
		read, err := runsOf(runs.mark())
		if got := slices.Collect(read.all()); err != nil || !slices.Equal(got, entries) {
			t.Fatalf("%v has the mark %q, which lists %v: %v", entries, runs.mark(), got, err)
		}
	}
}

func TestEntriesThatAreCountedInStepsMakeOneRun(t *testing.T) {
	var runs entryRuns
	for entry := int64(2); entry < 3000; entry += 3 {
		runs = runs.with(entry)
	}
	if mark := runs.mark(); mark != "2-2999/3" {
		t.Errorf("the mark is %.40q", mark)
	}
}
