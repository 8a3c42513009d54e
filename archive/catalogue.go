package archive

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/control"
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
	for _, key := range slices.Sorted(maps.Keys(catalogue)) {
		file := File{Manifest: catalogue[key].Manifest, Status: statusUnused}
		if month := states[file.Feed].Snapshot.Archived[file.Month]; slices.Contains(month.Files, key) {
			if file.Status, file.RestoredUntil = statusRestored, month.RestoredUntil; month.Away() {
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
