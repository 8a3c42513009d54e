package archive

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// prune removes an origin's backups up to a time, and those that were never finished, and then the pieces that no other needs.
// Only the current series has its key at hand, so an earlier one stays whole until its last backup goes.
//
// The pieces are listed first, and manifests go before pieces. So neither a kill nor a backup that begins meanwhile costs a piece that counts.
func (s backupStore) prune(ctx context.Context, origin string, current series, upTo time.Time) error {
	unused, err := keySet(ctx, s.storage, s.piecesOf(origin)+"/")
	if err == nil {
		err = s.removeBackups(ctx, origin, upTo)
	}
	if err == nil {
		err = s.strikeNeeded(ctx, origin, current, unused)
	}
	for _, key := range slices.Sorted(maps.Keys(unused)) {
		if err == nil {
			err = s.storage.Delete(ctx, key)
		}
	}
	if err != nil {
		return fmt.Errorf("remove old backups: %w", err)
	}
	return nil
}

func (s backupStore) removeBackups(ctx context.Context, origin string, upTo time.Time) error {
	byID, whole, err := s.objects(ctx)
	if err != nil {
		return err
	}
	newest, err := s.newestOf(ctx, origin)
	ofAnother := func(key string) bool {
		return strings.Contains(path.Base(key), runningSuffix) && !strings.HasPrefix(path.Base(key), origin)
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		keys := byID[id]
		if slices.Contains(whole, id) {
			// One that cannot be read may be another installation's, so it stays. The newest stays whatever its age.
			if b, err := s.manifest(ctx, id); err != nil || b.Origin != origin || b.TakenAt.After(upTo) || id == newest.ID {
				continue
			}
			keys = append([]string{s.key(id, backupManifest)}, keys...)
		} else if slices.ContainsFunc(keys, ofAnother) {
			continue
		}
		for i := 0; i < len(keys) && err == nil; i++ {
			err = s.storage.Delete(ctx, keys[i])
		}
	}
	return err
}

// strikeNeeded takes from a set of keys those that a whole backup may need. A manifest that cannot be read might need any, and is an error.
func (s backupStore) strikeNeeded(ctx context.Context, origin string, current series, keys map[string]bool) error {
	_, whole, err := s.objects(ctx)
	indexes := current.indexes()
	for _, id := range whole {
		b, err := s.manifest(ctx, id)
		if err != nil {
			return err
		} else if b.Origin != origin || b.Series == "" {
			continue
		}
		folder := s.series(b, nil).folder
		if folder == current.folder {
			all, err := indexes.of(ctx, b)
			if err == nil {
				for _, p := range all.pieces(b) {
					delete(keys, current.keyOf(p))
				}
				continue
			} else if !damaged(err) {
				return err
			}
		}
		maps.DeleteFunc(keys, func(key string, _ bool) bool { return strings.HasPrefix(key, folder+"/") })
	}
	return err
}
