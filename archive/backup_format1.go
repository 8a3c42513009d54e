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

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/objectstore"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// tarBackup reads a backup in format 1. Its parts, joined in order, are one sealed tar stream: the project's files, then the contents,
// and then the rows of each table, in entries that have whole rows and are named after the table's place in the contents.
type tarBackup struct{ entries *tar.Reader }

func (s backupStore) openTar(ctx context.Context, b Backup, passphrase string, spool *os.File) (tarBackup, error) {
	content, err := sealed.Unseal(&partReader{ctx: ctx, backups: s, backup: b, spool: spool}, passphrase)
	return tarBackup{tar.NewReader(content)}, err
}

func (t tarBackup) eachProjectFile(_ context.Context, visit func(name string, text []byte) error) error {
	for name := ""; name != project.File; {
		header, err := t.entries.Next()
		if err != nil {
			return err
		}
		name = strings.TrimPrefix(header.Name, "project/")
		if text, err := io.ReadAll(t.entries); err != nil {
			return err
		} else if err := visit(name, text); err != nil {
			return err
		}
	}
	return nil
}

func (t tarBackup) index() (all contents, err error) {
	for name := ""; name != "contents.json"; {
		header, err := t.entries.Next()
		if err != nil {
			return all, err
		}
		name = header.Name
	}
	err = json.NewDecoder(t.entries).Decode(&all)
	return all, err
}

func (t tarBackup) fill(ctx context.Context, p pass, ledger *control.Transfer, tables []table) error {
	w := p.stores.Warehouse
	for {
		header, err := t.entries.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		store, number := path.Split(header.Name)
		switch index, bad := strconv.ParseUint(number, 10, 31); {
		case bad == nil && store == "control/" && int(index) < len(ledger.Tables):
			err = ledger.CopyIn(ctx, ledger.Tables[index], t.entries)
		case bad == nil && store == "warehouse/" && int(index) < len(tables):
			rows := make([]byte, header.Size)
			if _, err = io.ReadFull(t.entries, rows); err == nil {
				err = w.CopyIn(ctx, tables[index].in(w), tables[index].Columns, rows)
			}
		default:
			err = message.Error("backup.entry_unknown")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", header.Name, err)
		}
	}
	for _, t := range tables {
		hashes := warehouse.List(t.Columns, func(column string) string {
			return fmt.Sprintf("ifNull(cityHash64(toString(%s)), 1)", warehouse.Name(column))
		})
		if err := t.check(ctx, w, "cityHash64("+hashes+")"); err != nil {
			return err
		}
	}
	return nil
}

// partReader joins a backup's parts. It gives no byte of one before all are known to be right.
type partReader struct {
	ctx     context.Context
	backups backupStore
	backup  Backup
	spool   *os.File
	next    int
}

func (r *partReader) Read(data []byte) (int, error) {
	n, err := r.spool.Read(data)
	if !errors.Is(err, io.EOF) || r.next == len(r.backup.Parts) {
		return n, err
	}
	if err = r.spool.Truncate(0); err == nil {
		part := objectstore.Object{Key: r.backups.key(r.backup.ID, fmt.Sprintf("%05d.part", r.next))}
		err = download(r.ctx, r.backups.storage, part, r.backup.Parts[r.next], io.NewOffsetWriter(r.spool, 0))
	}
	if err == nil {
		_, err = r.spool.Seek(0, io.SeekStart)
	}
	r.next++
	if err != nil {
		return 0, err
	}
	return r.spool.Read(data)
}
