package archive

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// identify gives a backup that has only this installation's Origin and Ancestors.
// Each restore makes a new origin, since the installation that took the backup may live on.
func (p pass) identify(ctx context.Context) (b Backup, err error) {
	secret, err := p.stores.Control.Secret(ctx)
	if err != nil {
		return b, err
	}
	restores, err := p.stores.Control.Restores(ctx)
	identity := secret[:]
	b.Ancestors = map[string]string{}
	for _, origin := range slices.Sorted(maps.Keys(restores)) {
		b.Ancestors[origin] = restores[origin].Backup
		identity = fmt.Append(identity, origin, restores[origin].At.UnixMicro())
	}
	b.Origin = fmt.Sprintf("%.8x", sha256.Sum256(identity))
	return b, err
}

// mayLack tells whether b is of a restored installation, and an earlier backup may have data that b has not.
func (b Backup) mayLack(earlier Backup) bool {
	if restored, descends := b.Ancestors[earlier.Origin]; descends {
		return earlier.ID > restored
	}
	return len(b.Ancestors) > 0 && earlier.Origin != b.Origin && earlier.Ancestors[b.Origin] == ""
}

// requireUnrivalled keeps a restored older state from passing for the newest.
func (s backupStore) requireUnrivalled(ctx context.Context, newest Backup, ids []string) error {
	if len(newest.Ancestors) == 0 {
		return nil
	}
	for _, id := range slices.Backward(ids) {
		if other, err := s.manifest(ctx, id); err != nil && !damaged(err) {
			return err
		} else if err == nil && newest.mayLack(other) {
			return project.Usage("backup.newest_in_doubt", "newest", newest.ID, "other", other.ID)
		}
	}
	return nil
}
