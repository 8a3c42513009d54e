package archive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/store/control"
)

// BackupOptions are a person's choices for one backup.
type BackupOptions struct {
	// Full shares nothing with earlier backups.
	Full bool
	// NewPassphrase confirms that a change of passphrase is meant.
	NewPassphrase bool
}

// Backup stores an encrypted copy of DW, ODS, the control store, the spools, the kept input and the project's files, all as of one moment.
// Loads wait only while that moment is fixed. Unless it is to be full, it stores only what the last backup lacks, and it reads back
// what it stores. It then removes the backups that are past their retention. A backup with an id is whole, whatever the error.
func (a *Archiver) Backup(ctx context.Context, now time.Time, passphrase string, options BackupOptions) (b Backup, err error) {
	if err := checkPassphrase(passphrase); err != nil {
		return b, err
	}
	err = a.alone(ctx, func(p pass) (err error) {
		records, err := p.stores.Control.BackupRecords(ctx)
		if err != nil {
			return err
		} else if b, err = p.identify(ctx); err != nil {
			return err
		} else if err := p.storage.Prepare(ctx, a.project.Retention.Lock.Set()); err != nil {
			return err
		}
		b.Format, b.ID, b.TakenAt = backupFormat, uniqueName(now), now.UTC()
		s, proof := p.backups(), records[control.ProofTask]
		w := &pieceWriter{backup: &b, known: map[string]piece{}, limit: p.pieceBytes}
		err = s.add(ctx, &b, func() error {
			options.Full = options.Full || proof.Damaged
			before, err := s.begin(ctx, w, passphrase, options)
			if err != nil {
				return err
			}
			return p.tidily(ctx, func() error { return p.writeBackup(ctx, w, before) })
		})
		if err != nil {
			err = errors.Join(fmt.Errorf("back up: %w", err), s.prune(ctx, b.Origin, w.series, time.Time{}))
			b = Backup{}
			return err
		}
		err = errors.Join(p.record(ctx, control.TakeTask, b, "", now, nil), p.record(ctx, control.PassphraseTask, b, "", now, b.PassphraseChange()), p.mended(ctx, proof))
		if b.Elsewhere = p.storage.Elsewhere(ctx); b.Elsewhere {
			err = errors.Join(err, p.record(ctx, control.OffsiteTask, b, p.storage.String(), now, nil))
		}
		return errors.Join(err, s.prune(ctx, b.Origin, w.series, p.expiredAt(now, b)))
	})
	return b, err
}

// expiredAt is the time up to which backups are past their retention. None is while the newest may be under a passphrase that nobody knows.
func (a *Archiver) expiredAt(now time.Time, newest Backup) time.Time {
	if newest.PassphraseChange() != nil {
		return time.Time{}
	}
	return a.project.Retention.Backups.Before(now.In(a.project.Zone))
}

// begin gives w its series, and returns the contents of the backup that it builds on: the newest of its origin.
// It begins a new series if there is none that can be counted on, as under another passphrase or when a piece has gone.
func (s backupStore) begin(ctx context.Context, w *pieceWriter, passphrase string, options BackupOptions) (before contents, err error) {
	b := w.backup
	last, err := s.predecessor(ctx, *b)
	if err != nil {
		return before, err
	}
	key, former := last.unlock(passphrase)
	if !options.NewPassphrase {
		b.FormerKey = former
	}
	if !options.Full && key != nil && last.Origin == b.Origin {
		w.series, b.Series, b.Key = s.series(last, key), last.Series, last.Key
		if before, err = w.buildOn(ctx, last); !damaged(err) {
			return before, err
		}
	}
	key, wrapped, err := sealed.NewKey(passphrase)
	b.Series, b.Key = b.ID, wrapped
	w.series = s.series(*b, key)
	clear(w.known)
	return contents{}, err
}

func (w *pieceWriter) buildOn(ctx context.Context, last Backup) (contents, error) {
	before, err := w.indexes().of(ctx, last)
	if err != nil {
		return before, err
	}
	stored, err := w.stored(ctx)
	for _, p := range before.pieces(last) {
		if w.known[path.Base(p.Name)] = p; err == nil && !stored[w.keyOf(p)] {
			err = os.ErrNotExist
		}
	}
	return before, err
}

func (p pass) writeBackup(ctx context.Context, w *pieceWriter, before contents) error {
	p.reached("freeze")
	dump, tables, err := p.freezeAll(ctx)
	if err != nil {
		return err
	}
	p.reached("write pieces")
	b, all := w.backup, contents{Timezone: p.project.Zone.String(), Control: dump.Contents, Tables: tables}
	all.Ledger, err = w.writeLedger(ctx, dump)
	if dump.Close(ctx); err != nil {
		return err
	}
	store, earlier := p.stores.Warehouse, map[string]table{}
	for _, t := range before.Tables {
		earlier[t.in(store).String()] = t
	}
	for i, t := range tables {
		if tables[i], err = (tableWriter{w, store, t, frozen(store, i)}).write(ctx, earlier[t.in(store).String()]); err != nil {
			return err
		}
		b.Rows += tables[i].Rows
	}
	if all.Kept, err = p.writeKept(ctx, w, before.Kept); err != nil {
		return err
	} else if all.Project, all.Definitions, err = p.writeProject(ctx, w); err != nil {
		return err
	}
	b.Index, err = w.writeIndex(ctx, all)
	for _, piece := range all.pieces(*b) {
		b.Size += piece.Size
	}
	p.reached("write backup manifest")
	return err
}

// freezeAll fixes one moment of both stores and of the files that go with them, under the locks of all feeds.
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
		if tables, err = p.freeze(ctx); err != nil {
			return err
		} else if err = p.freezeFiles(); err == nil {
			dump, err = p.stores.Control.Dump(ctx)
		}
		return err
	})
	return dump, tables, err
}
