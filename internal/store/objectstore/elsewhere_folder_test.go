package objectstore

import "testing"

func TestMemoryIsNoDiskToTakeAway(t *testing.T) {
	if !exists("/dev/shm") || Folder("/dev/shm").ApartFrom(".") {
		t.Error("/dev/shm is missing, or counts as a removable disk")
	}
}
