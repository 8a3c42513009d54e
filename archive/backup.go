package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// PassphraseVariable names the environment variable that has the backups' passphrase.
const PassphraseVariable = "DECANT_BACKUP_PASSPHRASE"

func checkPassphrase(passphrase string) error {
	const shortest = 12
	if utf8.RuneCountInString(passphrase) < shortest {
		return project.Usage("backup.passphrase_needed", "variable", PassphraseVariable, "length", shortest)
	}
	return nil
}

// Backup stores an encrypted copy of DW, ODS, the control store and the project's files, all as of one moment, and reads
// it back. Loads wait only while that moment is fixed. It then removes the backups that are past their retention.
func (a *Archiver) Backup(ctx context.Context, now time.Time, passphrase string) (b Backup, err error) {
	if err := checkPassphrase(passphrase); err != nil {
		return b, err
	}
	err = a.alone(ctx, func(p pass) (err error) {
		if b.Origin, err = p.origin(ctx); err != nil {
			return err
		}
		b.Format, b.ID, b.TakenAt = formatVersion, uniqueName(now), now.UTC()
		s := p.backups()
		if err := p.storage.Prepare(ctx, a.project.Retention.Lock.Set()); err != nil {
			return err
		}
		if err := errors.Join(p.writeBackup(ctx, &b, passphrase), p.dropFrozen(context.WithoutCancel(ctx))); err != nil {
			b = Backup{}
			return errors.Join(fmt.Errorf("back up: %w", err), s.prune(ctx, "", time.Time{}))
		}
		return s.prune(ctx, b.Origin, a.project.Retention.Backups.Before(now.In(a.project.Zone)))
	})
	return b, err
}

func (p pass) writeBackup(ctx context.Context, b *Backup, passphrase string) error {
	p.reached("freeze")
	dump, tables, err := p.freezeAll(ctx)
	if err != nil {
		return err
	}
	defer dump.Close(ctx)
	for i := range tables {
		if tables[i].Rows, tables[i].Checksum, err = p.measure(ctx, frozen(p.stores.Warehouse, i), tables[i]); err != nil {
			return err
		}
		b.Rows += tables[i].Rows
	}
	spool, err := spoolFile(p.project.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = spool.Close() }()
	parts := &partWriter{ctx: ctx, backups: p.backups(), backup: b, spool: spool, limit: p.partBytes}
	p.reached("write parts")
	err = sealed.Seal(parts, passphrase, func(to io.Writer) error {
		stream := sealed.NewEntries(to, entryBytes)
		if err := p.writeEntries(ctx, stream, dump, tables); err != nil {
			return err
		}
		return stream.Close()
	})
	if err == nil {
		err = parts.flush()
	}
	if err != nil {
		return err
	}
	p.reached("write backup manifest")
	key := p.backups().key(b.ID, backupManifest)
	if err := putJSON(ctx, p.storage, key, b, time.Time{}); err != nil {
		return errors.Join(err, p.storage.Delete(ctx, key))
	}
	return nil
}

// freezeAll fixes one moment of both stores, under the locks of all feeds.
func (p pass) freezeAll(ctx context.Context) (dump *control.Transfer, tables []table, err error) {
	states, err := p.stores.Control.Feeds(ctx)
	if err != nil {
		return nil, nil, err
	}
	// A load may take the lock of what its feed looks up, so they are taken in that order here too.
	var names []string
	for _, feed := range slices.Backward(p.project.Feeds) {
		names = append(names, feed.Name)
		delete(states, feed.Name)
	}
	err = p.stores.Control.Exclusively(ctx, slices.Concat([]string{"@backup"}, slices.Sorted(maps.Keys(states)), names), func() error {
		if tables, err = p.freeze(ctx); err == nil {
			dump, err = p.stores.Control.Dump(ctx)
		}
		return err
	})
	return dump, tables, err
}
