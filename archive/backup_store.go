package archive

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/objectstore"
)

// backupFormat is that of a backup's manifest, and of what it describes.
const backupFormat = 2

// Backup is the manifest of one. It is written last, so a backup that has one is whole.
type Backup struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	TakenAt time.Time `json:"taken_at"`
	// Origin tells apart the installations that share a project's name.
	Origin string `json:"origin"`
	// Ancestors has, for a restored installation, each origin that it descends from, with the backup of it that was restored.
	Ancestors map[string]string `json:"ancestors,omitempty"`
	// Rows counts those of all ClickHouse's tables.
	Rows int64 `json:"rows"`
	// Size is the bytes of all its pieces, and Added of those that it wrote itself.
	Size  int64 `json:"size"`
	Added int64 `json:"added"`
	// Series is the id of the full backup that it builds on. Key is that series' key, under the passphrase.
	Series string  `json:"series"`
	Key    []byte  `json:"key"`
	Index  []piece `json:"index"`
	// FormerKey is a key under the passphrase of earlier backups, as long as nobody has confirmed the change.
	FormerKey []byte `json:"former_key,omitempty"`
	// Parts has the SHA-256 of each object of a backup in format 1.
	Parts []string `json:"parts,omitempty"`
	// Elsewhere is set for one that has just been written or copied to another machine.
	Elsewhere bool `json:"-"`
}

const backupManifest, runningSuffix = "backup.json", ".running"

// backupStore is where a project's backups are kept.
type backupStore struct {
	storage storage
	project string
}

func (p pass) backups() backupStore { return backupStore{p.storage, p.project.Name} }

func (s backupStore) key(id, name string) string { return path.Join(s.project, "_backups", id, name) }

func (s backupStore) piecesOf(origin string) string { return path.Join(s.project, "_pieces", origin) }

func (s backupStore) series(b Backup, key sealed.Key) series {
	return series{s.storage, path.Join(s.piecesOf(b.Origin), b.Series), key}
}

// objects has the keys of each backup, whole or not, but for its pieces, and the ids of the whole ones, oldest first.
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

func (s backupStore) manifest(ctx context.Context, id string) (Backup, error) {
	b, err := getJSON[Backup](ctx, s.storage, s.key(id, backupManifest), backupFormat)
	if b.Format == 1 {
		b.Added = b.Size
	}
	return b, err
}

// find gives the backup of an id, or else the newest, if there is no doubt which that is.
func (s backupStore) find(ctx context.Context, id string) (Backup, error) {
	_, whole, err := s.objects(ctx)
	switch {
	case err != nil:
		return Backup{}, err
	case len(whole) == 0:
		return Backup{}, message.Error("backup.none", "storage", s.storage, "project", s.project)
	case id == "":
		b, err := s.newest(ctx, whole)
		if err == nil {
			err = s.requireUnrivalled(ctx, b, whole)
		}
		return b, err
	case !slices.Contains(whole, id):
		return Backup{}, project.AsUsage(project.UnknownName("noun.backup", id, whole))
	}
	return s.manifest(ctx, id)
}

// newest reads the last manifest of some. If that is damaged, it names the backup before.
func (s backupStore) newest(ctx context.Context, ids []string) (Backup, error) {
	b, err := s.manifest(ctx, ids[len(ids)-1])
	if damaged(err) && len(ids) > 1 {
		err = message.Error("backup.newest_damaged", "cause", err, "older", ids[len(ids)-2])
	}
	return b, err
}

// newestOf gives the newest backup of an origin whose manifest is sound, or an empty one.
func (s backupStore) newestOf(ctx context.Context, origin string) (Backup, error) {
	_, whole, err := s.objects(ctx)
	for _, id := range slices.Backward(whole) {
		if b, err := s.manifest(ctx, id); err == nil && b.Origin == origin || err != nil && !damaged(err) {
			return b, err
		}
	}
	return Backup{}, err
}

// add writes a backup's manifest once write has stored its pieces. Meanwhile an object marks it as running. Whoever prunes takes that
// away first, so a backup whose pieces may have been deleted fails, also where a cloned machine shares the storage and not the lock.
func (s backupStore) add(ctx context.Context, b *Backup, write func() error) error {
	running, manifest := s.key(b.ID, b.Origin+runningSuffix), s.key(b.ID, backupManifest)
	if _, err := s.storage.PutLocked(ctx, running, strings.NewReader(b.ID), int64(len(b.ID)), time.Time{}); err != nil {
		return err
	} else if err := write(); err != nil {
		return err
	}
	stillRunning := func() error {
		body, err := s.storage.Get(ctx, objectstore.Object{Key: running}, 0)
		if errors.Is(err, fs.ErrNotExist) {
			return message.Error("backup.overtaken")
		} else if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, body)
		return errors.Join(err, body.Close())
	}
	if _, absent := s.manifest(ctx, b.ID); absent != nil { // a copy may have been made before
		if err := stillRunning(); err != nil {
			return err
		} else if err := errors.Join(putJSON(ctx, s.storage, manifest, b, time.Time{}), stillRunning()); err != nil {
			return errors.Join(err, s.storage.Delete(context.WithoutCancel(ctx), manifest))
		}
	}
	return s.storage.Delete(ctx, running)
}

// Backups lists the whole backups of the project with this name, oldest first. address is the storage's.
func Backups(ctx context.Context, address, name, dir string) (backups []Backup, err error) {
	opened, err := openStorage(address, dir)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	s := backupStore{opened, name}
	_, whole, err := s.objects(ctx)
	for _, id := range whole {
		b, failure := s.manifest(ctx, id)
		err = errors.Join(err, failure)
		if failure == nil {
			backups = append(backups, b)
		}
	}
	return backups, err
}
