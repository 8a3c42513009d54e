package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// backupReader is an open backup of any format. Either eachProjectFile is called, or index and then fill.
type backupReader interface {
	eachProjectFile(ctx context.Context, visit func(name string, text []byte) error) error
	index() (contents, error)
	// fill copies all rows into the ledger and into the tables, which exist and are empty, and checks the tables' totals.
	fill(ctx context.Context, p pass, ledger *control.Transfer, tables []table) error
}

// open gives read the backup with this id, or else the newest.
func (s backupStore) open(ctx context.Context, projectDir, id, passphrase string, read func(Backup, backupReader) error) (Backup, error) {
	if err := checkPassphrase(passphrase); err != nil {
		return Backup{}, err
	}
	b, err := s.find(ctx, id)
	if err != nil {
		return b, err
	}
	spool, err := spoolFile(projectDir)
	if err != nil {
		return b, err
	}
	defer func() { _ = spool.Close() }()
	var reader backupReader
	if b.Format == 1 {
		reader, err = s.openTar(ctx, b, passphrase, spool)
	} else {
		reader, err = s.openPieces(ctx, b, passphrase)
	}
	if err == nil {
		err = read(b, reader)
	}
	if err != nil {
		return b, fmt.Errorf("restore backup %s: %w", b.ID, err)
	}
	return b, nil
}

// pieceBackup reads a backup in the present format.
type pieceBackup struct {
	series
	contents
}

func (s backupStore) openPieces(ctx context.Context, b Backup, passphrase string) (r pieceBackup, err error) {
	key, err := sealed.UnwrapKey(b.Key, passphrase)
	if err == nil {
		r.series = s.series(b, key)
		r.contents, err = r.indexes().of(ctx, b)
	} else if change := b.PassphraseChange(); change != nil {
		err = errors.Join(err, change, message.Error("backup.see_list"))
	}
	return r, err
}

// openNewest opens the newest backup of this installation, which must be in the present format.
func (p pass) openNewest(ctx context.Context, s backupStore, passphrase string) (b Backup, r pieceBackup, err error) {
	own, err := p.identify(ctx)
	if err != nil {
		return b, r, err
	}
	_, whole, err := s.objects(ctx)
	// A restore would take the newest of all, so a bad manifest there must not be passed over.
	if err == nil && len(whole) > 0 {
		if b, err = s.newest(ctx, whole); err == nil && b.Origin != own.Origin {
			b, err = s.newestOf(ctx, own.Origin)
		}
	}
	if err != nil {
		return b, r, err
	} else if b.Series == "" && s.storage.String() != p.storage.String() {
		return b, r, message.Error("backup.copy_none", "storage", s.storage, "variable", CopyVariable)
	} else if b.Series == "" {
		return b, r, message.Error("backup.take_one_first", "storage", s.storage)
	}
	r, err = s.openPieces(ctx, b, passphrase)
	return b, r, err
}

func (r pieceBackup) eachProjectFile(ctx context.Context, visit func(name string, text []byte) error) error {
	for _, file := range r.Project {
		var text bytes.Buffer
		if err := r.read(ctx, file.Pieces, &text); err != nil {
			return err
		} else if err := visit(file.Name, text.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func (r pieceBackup) index() (contents, error) { return r.contents, nil }

func (r pieceBackup) fill(ctx context.Context, p pass, ledger *control.Transfer, tables []table) error {
	if err := r.fillLedger(ctx, ledger); err != nil {
		return err
	}
	for _, t := range tables {
		if err := r.fillTable(ctx, p.stores.Warehouse, t); err != nil {
			return err
		}
	}
	return r.putKeptBack(ctx, r.Kept, p.project.Dir)
}

func (r pieceBackup) fillLedger(ctx context.Context, ledger *control.Transfer) error {
	for _, t := range ledger.Tables {
		copyIn := writerFunc(func(rows []byte) error { return ledger.CopyIn(ctx, t, bytes.NewReader(rows)) })
		if err := r.read(ctx, r.Ledger[t.Name], copyIn); err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
	}
	return nil
}

func (r pieceBackup) fillTable(ctx context.Context, w *warehouse.Client, t table) error {
	rows := inserter{warehouse: w, into: t.in(w), columns: t.Columns}
	for _, id := range slices.Sorted(maps.Keys(t.Partitions)) {
		if err := r.eachRow(ctx, t.Partitions[id], func(row []byte) error { return rows.add(ctx, row) }); err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
	}
	if err := rows.flush(ctx); err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	return t.check(ctx, w, t.rowChecksum())
}
