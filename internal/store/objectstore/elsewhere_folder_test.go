package objectstore

import (
	"testing"

	"github.com/decant-etl/decant/internal/base/localfile"
)

func TestMemoryIsNoDiskToTakeAway(t *testing.T) {
	if !localfile.Exists("/dev/shm") || Folder("/dev/shm").ApartFrom(".") {
		t.Error("/dev/shm is missing, or counts as a removable disk")
	}
}
