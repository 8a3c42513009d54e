package archive

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
)

// The statuses of a File.
const (
	// statusArchived is of a file whose rows DW does not have.
	statusArchived = "archived"
	// statusRestored is of a file whose rows DW has again.
	statusRestored = "restored"
	// statusUnused is of a file that no month counts on. An older backup may.
	statusUnused = "unused"
)

// File is an entry of the catalogue.
type File struct {
	control.Manifest
	// Status is archived, restored or unused.
	Status string
	// RestoredUntil is zero unless its month is restored.
	RestoredUntil time.Time
	// Clear names the columns that it has in clear, and its feed has masked since. Rewritten tells whether another file has taken its place.
	Clear     []string
	Rewritten bool
}

// List is the catalogue, by feed, month and age.
func (a *Archiver) List(ctx context.Context) (files []File, err error) {
	states, err := a.stores.Control.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	catalogue, err := a.stores.Control.ArchiveFiles(ctx)
	if err != nil {
		return nil, err
	}
	successors := control.SuccessorsIn(catalogue)
	for _, key := range slices.Sorted(maps.Keys(catalogue)) {
		m := catalogue[key].Manifest
		file := File{Manifest: m, Status: statusUnused, Clear: m.Clear(states[m.Feed].Schema), Rewritten: successors[key] != ""}
		if month := states[file.Feed].Snapshot.Archived[file.Month]; slices.Contains(month.Files, key) {
			file.Status, file.RestoredUntil = statusRestored, month.RestoredUntil
			if month.Away() {
				file.Status = statusArchived
			}
		}
		if !catalogue[key].Pending {
			files = append(files, file)
		}
	}
	for _, state := range states {
		for _, month := range state.Snapshot.Archived {
			for _, key := range month.Files {
				if _, found := catalogue[key]; !found {
					err = errors.Join(err, notCatalogued(key))
				}
			}
		}
	}
	return files, err
}
