package archive

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Backup is the manifest of one. It is written last, so a backup that has one is whole.
type Backup struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	TakenAt time.Time `json:"taken_at"`
	// Origin tells apart the installations that share a project's name. A restored one keeps its origin.
	Origin string `json:"origin"`
	// Rows counts those of all ClickHouse's tables.
	Rows int64 `json:"rows"`
	Size int64 `json:"size"`
	// Parts has the SHA-256 of each object. Joined in order, they are one age file.
	Parts []string `json:"parts"`
}

const backupManifest = "backup.json"

// backupStore is where a project's backups are kept.
type backupStore struct {
	storage storage
	project string
}

func (p pass) backups() backupStore { return backupStore{p.storage, p.project.Name} }

func (s backupStore) key(id, name string) string { return path.Join(s.project, "_backups", id, name) }

func (s backupStore) partKey(id string, index int) string {
	return s.key(id, fmt.Sprintf("%05d.part", index))
}

func (p pass) origin(ctx context.Context) (string, error) {
	secret, err := p.stores.Control.Secret(ctx)
	return fmt.Sprintf("%.8x", sha256.Sum256(secret[:])), err
}

// objects has the keys of each backup, whole or not, and the ids of the whole ones, oldest first.
func (s backupStore) objects(ctx context.Context) (byID map[string][]string, whole []string, err error) {
	keys, err := keysUnder(ctx, s.storage, s.key("", "")+"/")
	byID = map[string][]string{}
	for _, key := range keys {
		id := path.Base(path.Dir(key))
		byID[id] = append(byID[id], key)
		if key == s.key(id, backupManifest) {
			whole = append(whole, id)
		}
	}
	slices.Sort(whole)
	return byID, whole, err
}

// find gives the backup of an id, or else the newest.
func (s backupStore) find(ctx context.Context, id string) (Backup, error) {
	_, whole, err := s.objects(ctx)
	switch {
	case err != nil:
		return Backup{}, err
	case len(whole) == 0:
		return Backup{}, message.Error("backup.none", "storage", s.storage, "project", s.project)
	case id == "":
		id = whole[len(whole)-1]
	case !slices.Contains(whole, id):
		return Backup{}, project.AsUsage(project.UnknownName("noun.backup", id, whole))
	}
	return getJSON[Backup](ctx, s.storage, s.key(id, backupManifest))
}

// prune removes the backups that were never finished, and those of one origin up to a time.
func (s backupStore) prune(ctx context.Context, origin string, upTo time.Time) error {
	byID, whole, err := s.objects(ctx)
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		keys := byID[id]
		if slices.Contains(whole, id) {
			// One that cannot be read may be another installation's, so it stays.
			if b, err := getJSON[Backup](ctx, s.storage, s.key(id, backupManifest)); err != nil || b.Origin != origin || b.TakenAt.After(upTo) {
				continue
			}
			keys = append([]string{s.key(id, backupManifest)}, keys...)
		}
		for i := 0; i < len(keys) && err == nil; i++ {
			err = s.storage.Delete(ctx, keys[i])
		}
	}
	if err != nil {
		return fmt.Errorf("remove old backups: %w", err)
	}
	return nil
}

// Backups lists the whole backups, oldest first.
func (a *Archiver) Backups(ctx context.Context) (backups []Backup, err error) {
	opened, err := a.open()
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	s := backupStore{opened, a.project.Name}
	_, whole, err := s.objects(ctx)
	for _, id := range whole {
		b, failure := getJSON[Backup](ctx, opened, s.key(id, backupManifest))
		err = errors.Join(err, failure)
		if failure == nil {
			backups = append(backups, b)
		}
	}
	return backups, err
}
