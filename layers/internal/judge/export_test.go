package judge

import "testing"

// InPassesOf has a test's batches judged in several passes, as millions of keys are.
func InPassesOf(t *testing.T, keys uint64) {
	usual := keysInPass
	keysInPass = keys
	t.Cleanup(func() { keysInPass = usual })
}
