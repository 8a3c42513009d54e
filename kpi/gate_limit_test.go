package kpi

import (
	"testing"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/store/control"
)

func TestOnlyAStreamIsSparedLargeSamplesAndNotAlways(t *testing.T) {
	large := func(alert func(string)) (batches int) {
		for mark := range uint32(30) {
			if referenceLimit(&feedtx.Change{Alert: alert, After: control.Snapshot{Mark: mark + 1}}) == quickSampleLimit {
				batches++
			}
		}
		return batches
	}
	if files, stream := large(nil), large(func(string) {}); files != 30 || stream != 3 {
		t.Errorf("of 30 batches, %d of files and %d of a stream may have a large sample; want 30 and 3", files, stream)
	}
}
