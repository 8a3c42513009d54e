package archive

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// open gives read the entries of the backup with this id, or else of the newest.
func (s backupStore) open(ctx context.Context, projectDir, id, passphrase string, read func(*tar.Reader) error) (Backup, error) {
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
	content, err := sealed.Unseal(&partReader{ctx: ctx, backups: s, backup: b, spool: spool}, passphrase)
	if err == nil {
		err = read(tar.NewReader(content))
	}
	if err != nil {
		return b, fmt.Errorf("restore backup %s: %w", b.ID, err)
	}
	return b, nil
}

// RestoreProject writes the project's files of a backup, or else of the newest, into a folder, and leaves alone those that are there.
// address is the storage's, and name the project's.
func RestoreProject(ctx context.Context, address, name, dir, id, passphrase string) (Backup, error) {
	opened, err := openStorage(address, dir)
	if err != nil {
		return Backup{}, err
	}
	defer opened.Close()
	return backupStore{opened, name}.open(ctx, dir, id, passphrase, func(entries *tar.Reader) error {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer func() { _ = root.Close() }()
		for file := ""; file != project.File; {
			header, err := entries.Next()
			if err != nil {
				return err
			}
			file = strings.TrimPrefix(header.Name, projectEntry)
			if _, err := root.Stat(file); err == nil {
				continue
			}
			text, err := io.ReadAll(entries)
			if err == nil {
				err = errors.Join(root.MkdirAll(path.Dir(file), 0o755), renameio.WriteFile(file, text, 0o640, renameio.WithRoot(root)))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// RestoreBackup fills empty stores from the backup of this id, or else from the newest. Nothing counts until every table has
// its rows and its checksum, so after an interruption it starts over. It brings the project's key: open a new loader afterwards.
func (a *Archiver) RestoreBackup(ctx context.Context, id, passphrase string) (b Backup, err error) {
	err = a.alone(ctx, func(p pass) error {
		b, err = p.backups().open(ctx, a.project.Dir, id, passphrase, func(entries *tar.Reader) error { return p.refill(ctx, entries) })
		return err
	})
	return b, err
}

func (p pass) refill(ctx context.Context, entries *tar.Reader) error {
	for name := ""; name != contentsEntry; {
		header, err := entries.Next()
		if err != nil {
			return err
		}
		name = header.Name
	}
	var all contents
	if err := json.NewDecoder(entries).Decode(&all); err != nil {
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
	if err := p.fill(ctx, entries, ledger, all.Tables); err != nil {
		return err
	}
	for _, t := range all.Tables {
		if rows, checksum, err := p.measure(ctx, t.in(p.stores.Warehouse), t); err != nil {
			return err
		} else if rows != t.Rows || checksum != t.Checksum {
			return message.Error("backup.table_differs", "table", t.Name)
		}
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
		statements = append(statements, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s %s", t.in(w), t.Definition))
	}
	return w.Exec(ctx, statements...)
}

func (p pass) fill(ctx context.Context, entries *tar.Reader, ledger *control.Transfer, tables []table) error {
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		store, number := path.Split(header.Name)
		switch index, bad := strconv.ParseUint(number, 10, 31); {
		case bad == nil && store == controlEntry && int(index) < len(ledger.Tables):
			err = ledger.CopyIn(ctx, ledger.Tables[index], entries)
		case bad == nil && store == warehouseEntry && int(index) < len(tables):
			rows, w := make([]byte, header.Size), p.stores.Warehouse
			if _, err = io.ReadFull(entries, rows); err == nil {
				err = w.CopyIn(ctx, tables[index].in(w), tables[index].Columns, rows)
			}
		default:
			err = message.Error("backup.entry_unknown")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", header.Name, err)
		}
	}
}
