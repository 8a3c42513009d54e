package pipeline

import (
	"math"
	"testing"
)

// WithoutRoom has a test's batches outgrow the memory with their first block.
func WithoutRoom(t *testing.T) {
	share, least := memoryShare, leastMemory
	memoryShare, leastMemory = math.MaxInt64, 1
	t.Cleanup(func() { memoryShare, leastMemory = share, least })
}
