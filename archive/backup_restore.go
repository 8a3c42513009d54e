package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/google/renameio/v2"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// RestoreProject writes the project's files of a backup, or else of the newest, into a folder, and leaves alone those that are there.
// address is the storage's, and name the project's.
func RestoreProject(ctx context.Context, address, name, dir, id, passphrase string) (Backup, error) {
	opened, err := openStorage(address, dir)
	if err != nil {
		return Backup{}, err
	}
	defer opened.Close()
	return backupStore{opened, name}.open(ctx, dir, id, passphrase, func(r backupReader) error {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer func() { _ = root.Close() }()
		return r.eachProjectFile(ctx, func(file string, text []byte) error {
			if _, err := root.Stat(file); err == nil {
				return nil
			}
			return errors.Join(root.MkdirAll(path.Dir(file), 0o755), renameio.WriteFile(file, text, 0o640, renameio.WithRoot(root)))
		})
	})
}

// RestoreBackup fills empty stores, the spools and the kept input from the backup of this id, or else from the newest. Nothing counts until every table has
// its rows and its checksum, so after an interruption it starts over. It brings the project's key: open a new loader afterwards.
func (a *Archiver) RestoreBackup(ctx context.Context, id, passphrase string) (b Backup, err error) {
	err = a.alone(ctx, func(p pass) error {
		b, err = p.backups().open(ctx, a.project.Dir, id, passphrase, func(r backupReader) error { return p.refill(ctx, r) })
		return err
	})
	return b, err
}

func (p pass) refill(ctx context.Context, r backupReader) error {
	all, err := r.index()
	if err != nil {
		return err
	}
	if zone := p.project.Zone.String(); all.Timezone != zone {
		return message.Error("backup.other_zone", "zone", all.Timezone, "ours", zone)
	}
	ledger, err := p.stores.Control.Refill(ctx, all.Control)
	if err != nil {
		return err
	}
	defer ledger.Close(ctx)
	// The statements of a restore that was killed may still be running.
	tag := "decant restore " + p.project.Name
	if err := p.stores.Warehouse.Kill(ctx, tag); err != nil {
		return err
	}
	ctx = warehouse.Tagged(ctx, tag)
	if err := p.makeTables(ctx, all.Tables); err != nil {
		return err
	}
	p.reached("fill tables")
	if err := r.fill(ctx, p, ledger, all.Tables); err != nil {
		return err
	}
	p.reached("commit ledger")
	if err := ledger.Commit(ctx); err != nil {
		return err
	}
	return p.dropFrozen(ctx)
}

// makeTables replaces ClickHouse's tables, which may have no rows but those of an unfinished restore.
func (p pass) makeTables(ctx context.Context, wanted []table) error {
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
	return w.Exec(ctx, statements...)
}
