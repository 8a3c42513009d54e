package archive

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/objectstore"
)

// CopyVariable names the environment variable that has the address to which backups are copied.
const CopyVariable = "DECANT_COPY_URL"

// Destination is a second storage.
type Destination struct {
	Address string
	// Removable is somebody's word that a folder is on a disk that will be taken away.
	Removable bool
}

// Copied is the outcome of a copy.
type Copied struct {
	Backup
	Place string
	// Sent is the bytes that the destination lacked.
	Sent int64
}

// BackupAndCopy takes a backup under the environment's passphrase, and copies it if the environment names a second storage.
// A backup that was stored is copied even if it ended with an error. The copy is nil unless it was made.
func (a *Archiver) BackupAndCopy(ctx context.Context, now func() time.Time, options BackupOptions) (Backup, *Copied, error) {
	passphrase, address := os.Getenv(PassphraseVariable), os.Getenv(CopyVariable)
	b, err := a.Backup(ctx, now(), passphrase, options)
	if b.ID == "" || address == "" {
		return b, nil, err
	}
	c, failure := a.CopyBackup(ctx, now(), passphrase, Destination{Address: address})
	if failure != nil {
		return b, nil, errors.Join(err, failure)
	}
	return b, &c, err
}

// CopyBackup gives a second storage the newest backup and the archive's files, as far as it lacks them, and reads each back.
// A restore can then do with that storage alone. It keeps its backups as long as the first does. The outcome is recorded.
func (a *Archiver) CopyBackup(ctx context.Context, now time.Time, passphrase string, to Destination) (c Copied, err error) {
	if err := checkPassphrase(passphrase); err != nil {
		return c, err
	}
	second, err := openStorage(to.Address, a.project.Dir)
	if err != nil {
		return c, err
	}
	defer second.Close()
	err = a.alone(ctx, func(p pass) error {
		if c.Place = second.String(); c.Place == p.storage.String() {
			return project.Usage("backup.copy_onto_itself", "storage", second)
		}
		records, err := p.stores.Control.BackupRecords(ctx)
		if err != nil {
			return err
		}
		proof := records[control.CopyProofTask]
		proof.Damaged = proof.Damaged && proof.Place == c.Place
		work := copier{from: p, to: backupStore{second, p.project.Name}, distrust: proof.Damaged, outcome: &c}
		if err = work.run(ctx, passphrase, now); err != nil {
			err = message.Error("backup.copy_failed", "storage", second, "cause", err)
			return errors.Join(err, p.record(ctx, control.CopyTask, c.Backup, c.Place, now, err))
		}
		err = errors.Join(p.record(ctx, control.CopyTask, c.Backup, c.Place, now, nil), p.mended(ctx, proof))
		folder, _ := second.(objectstore.Folder)
		if c.Elsewhere = second.Elsewhere(ctx) || to.Removable && folder.ApartFrom(p.project.Dir); c.Elsewhere {
			err = errors.Join(err, p.record(ctx, control.OffsiteTask, c.Backup, c.Place, now, nil))
		}
		return err
	})
	return c, err
}

// requireMounted keeps a copy from landing on this machine's own disk, under the path of one that is absent.
func requireMounted(place storage) error {
	if folder, is := place.(objectstore.Folder); is && !localfile.Exists(string(folder)) {
		return message.Error("backup.folder_missing", "folder", string(folder))
	}
	return nil
}

// copier makes one copy.
type copier struct {
	from pass
	to   backupStore
	// distrust has it read the pieces that earlier copies have left, too.
	distrust bool
	outcome  *Copied
}

func (c copier) run(ctx context.Context, passphrase string, now time.Time) error {
	b, r, err := c.from.openNewest(ctx, c.from.backups(), passphrase)
	if c.outcome.Backup = b; err != nil {
		return err
	} else if err := requireMounted(c.to.storage); err != nil {
		return err
	} else if err := c.to.storage.Prepare(ctx, false); err != nil {
		return err
	}
	there := c.to.series(b, r.key)
	// An archived file that has been lost must not keep the backup on this machine.
	archived := c.copyArchive(ctx)
	if err := c.to.add(ctx, &b, func() error { return c.copyPieces(ctx, b, r, there) }); err != nil {
		return errors.Join(archived, err)
	}
	return errors.Join(archived, c.to.prune(ctx, b.Origin, there, c.from.expiredAt(now, b)))
}

// copyPieces trusts the pieces of the last whole copy. One that an interrupted copy has left is read, and kept if it is right.
func (c copier) copyPieces(ctx context.Context, b Backup, r pieceBackup, there series) error {
	stored, err := there.stored(ctx)
	if err != nil {
		return err
	}
	last, err := c.to.newestOf(ctx, b.Origin)
	if err != nil {
		return err
	}
	trusted := map[piece]bool{}
	if last.Series == b.Series && !c.distrust {
		if before, err := there.indexes().of(ctx, last); err == nil {
			for _, p := range before.pieces(last) {
				trusted[p] = true
			}
		}
	}
	sound := func(p piece) bool { return there.read(ctx, []piece{p}, io.Discard) == nil }
	for _, p := range r.pieces(b) {
		if stored[there.keyOf(p)] && (trusted[p] || sound(p)) {
			continue
		}
		object, _, err := r.fetch(ctx, p)
		if err == nil {
			err = there.store(ctx, p, object)
		}
		if err != nil {
			return err
		}
		c.outcome.Sent += p.Size
	}
	return nil
}

// copyArchive copies the archived months, which no backup has, and deletes the files that a mask has had rewritten.
func (c copier) copyArchive(ctx context.Context) error {
	files, failures := c.from.List(ctx)
	var err error
	stored := map[string]map[string]bool{}
	for _, file := range files {
		if stored[file.Feed] == nil {
			if stored[file.Feed], err = keySet(ctx, c.to.storage, c.to.project+"/"+file.Feed+"/"); err != nil {
				return err
			}
		}
		there := stored[file.Feed]
		if file.Rewritten {
			continue
		} else if !there[file.Key] || !there[manifestKey(file.Key)] {
			if err := c.copyFile(ctx, file.Manifest); damaged(err) {
				failures = errors.Join(failures, err)
				continue
			} else if err != nil {
				return err
			}
		}
		for _, key := range file.Replaces {
			if !there[key] {
				continue
			} else if err := errors.Join(c.to.storage.Purge(ctx, manifestKey(key)), c.to.storage.Purge(ctx, key)); err != nil {
				return err
			}
		}
	}
	return failures
}

// copyFile writes the manifest last, so a file that has one has been read back.
func (c copier) copyFile(ctx context.Context, m control.Manifest) error {
	spool, err := spoolFile(c.from.project.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = spool.Close() }()
	if err := c.from.fetchFile(ctx, m, spool); err != nil {
		return err
	} else if _, err := c.to.storage.PutLocked(ctx, m.Key, spool, m.Size, time.Time{}); err != nil {
		return err
	} else if err := download(ctx, c.to.storage, objectstore.Object{Key: m.Key}, m.SHA256, io.Discard); err != nil {
		return err
	}
	c.outcome.Sent += m.Size
	return putJSON(ctx, c.to.storage, manifestKey(m.Key), m, time.Time{})
}
