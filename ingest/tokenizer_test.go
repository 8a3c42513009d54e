package ingest

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSplittingByWordsEqualsSplittingByBytes(t *testing.T) {
	// These differ from a comma in the bits at which arithmetic on words goes wrong.
	alphabet, random := []byte{',', ',', ',' ^ 1, ',' ^ 0x80, 0, 0xff, 'a'}, rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		line := make([]byte, random.IntN(40))
		for i := range line {
			line[i] = alphabet[random.IntN(len(alphabet))]
		}
		if got := splitAt(nil, line, ","); !slices.EqualFunc(got, bytes.Split(line, []byte{','}), bytes.Equal) {
			t.Fatalf("%q is split into %q", line, got)
		}
	}
}
