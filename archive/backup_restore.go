package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// restoreMark exists from the moment that a restore changes the stores until they are whole.
func restoreMark(p *project.Project) string { return filepath.Join(p.Dir, stores.Folder, "restoring") }

// RequireWhole fails while a restore has begun and not ended, since the stores then have part of the data or none.
func RequireWhole(p *project.Project) error {
	if id, absent := os.ReadFile(restoreMark(p)); absent == nil {
		return message.Error("backup.restore_unfinished", "backup", string(id), "file", restoreMark(p))
	}
	return nil
}

// RestoreBackup fills empty stores, the spools and the kept input from the backup of this id, or else from the newest. Nothing counts until every table has
// its rows and its checksum, so after an interruption it starts over. It brings the project's key: open a new loader afterwards.
// The backup that it gives has an id if the stores are filled, whatever the error.
func RestoreBackup(ctx context.Context, p *project.Project, s *stores.Stores, id, passphrase string) (Backup, error) {
	return New(p, s, nil).restoreBackup(ctx, id, passphrase)
}

func (a *Archiver) restoreBackup(ctx context.Context, id, passphrase string) (restored Backup, err error) {
	err = a.alone(ctx, func(p pass) error {
		b, err := p.backups().open(ctx, a.project.Dir, id, passphrase, func(b Backup, r backupReader) error { return p.refill(ctx, b, r) })
		if err != nil {
			return err
		}
		restored = b
		return errors.Join(os.Remove(restoreMark(p.project)), p.dropFrozen(ctx))
	})
	return restored, err
}

func (p pass) refill(ctx context.Context, b Backup, r backupReader) error {
	all, err := r.index()
	if err != nil {
		return err
	}
	if zone := p.project.Zone.String(); all.Timezone != zone {
		return message.Error("backup.other_zone", "zone", all.Timezone, "ours", zone)
	}
	ledger, err := p.stores.Control.Refill(ctx, all.Control)
	if errors.Is(err, control.ErrNotEmpty) {
		return errors.Join(err, os.RemoveAll(restoreMark(p.project))) // left by a kill just after the commit
	} else if err != nil {
		return err
	}
	defer ledger.Close(ctx)
	// The statements of a restore that was killed may still be running.
	tag := "decant restore " + p.project.Name
	if err := p.stores.Warehouse.Kill(ctx, tag); err != nil {
		return err
	}
	ctx = warehouse.Tagged(ctx, tag)
	if err := p.makeTables(ctx, b.ID, all.Tables); err != nil {
		return err
	}
	p.reached("fill tables")
	if err := r.fill(ctx, p, ledger, all.Tables); err != nil {
		return err
	}
	p.reached("commit ledger")
	return ledger.CommitRestore(ctx, b.Origin, control.BackupRecord{Backup: b.ID, TakenAt: b.TakenAt, Place: p.storage.String()})
}

// makeTables replaces ClickHouse's tables, which may have no rows but those of an unfinished restore.
func (p pass) makeTables(ctx context.Context, id string, wanted []table) error {
	w := p.stores.Warehouse
	sign := warehouse.Table{Database: w.STG, Name: ownPrefix + "restoring"}
	var unfinished uint8
	if err := w.One(ctx, "EXISTS TABLE "+sign.String(), &unfinished); err != nil {
		return err
	}
	existing, err := p.tables(ctx)
	if err != nil {
		return err
	}
	statements := []string{fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (sign Bool) ENGINE = Null", sign)}
	for _, t := range existing {
		if rows, err := w.Count(ctx, t.in(w).String()); err != nil {
			return err
		} else if rows > 0 && unfinished == 0 {
			return message.Error("backup.table_not_empty", "table", t.in(w), "cause", control.ErrNotEmpty)
		}
		if t.shared() {
			statements = append(statements, fmt.Sprintf("TRUNCATE TABLE %s SETTINGS max_table_size_to_drop = 0", t.in(w)))
		} else {
			statements = append(statements, warehouse.Drop(t.in(w)))
		}
	}
	for _, t := range wanted {
		statements = append(statements, t.create(w))
	}
	if err := durable.WriteText(restoreMark(p.project), id); err != nil {
		return err
	}
	return w.Exec(ctx, statements...)
}
