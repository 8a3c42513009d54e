package archive

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// VerifyBackup proves this installation's newest backup by restoring it into scratch stores on the same servers, and records the outcome.
// With the address of a copy, it proves the newest one there.
func (a *Archiver) VerifyBackup(ctx context.Context, now time.Time, passphrase, copyAddress string) (b Backup, err error) {
	if err := checkPassphrase(passphrase); err != nil {
		return b, err
	}
	err = a.alone(ctx, func(p pass) (err error) {
		s, task := p.backups(), control.ProofTask
		if copyAddress != "" {
			if s.storage, err = openStorage(copyAddress, a.project.Dir); err != nil {
				return err
			}
			defer s.storage.Close()
			task = control.CopyProofTask
		}
		var r pieceBackup
		if copyAddress != "" {
			err = requireMounted(s.storage)
		}
		if err == nil {
			b, r, err = p.openNewest(ctx, s, passphrase)
		}
		if err == nil {
			err = p.tidily(ctx, func() error {
				return p.stores.WithScratchFor(ctx, stores.ProofScratch, new(*p.project), func(scratch *stores.Stores) error { return p.restoreInto(ctx, scratch, r) })
			})
		}
		if err != nil {
			err = message.Error("backup.proof_failed", "cause", err)
		} else if stands, err := p.offsiteFailureStands(ctx, task, s.storage); stands || err != nil {
			return err
		}
		return errors.Join(err, p.record(ctx, task, b, s.storage.String(), now, err))
	})
	return b, err
}

// restoreInto takes the ways of a restore. Each table is dropped once it has come to its totals, so the disk needs room only for the largest.
func (p pass) restoreInto(ctx context.Context, scratch *stores.Stores, r pieceBackup) error {
	for _, file := range r.Kept {
		if err := r.read(ctx, file.Pieces, io.Discard); err != nil {
			return err
		}
	}
	ledger, err := scratch.Control.Refill(ctx, r.Control)
	if err != nil {
		return err
	}
	defer ledger.Close(ctx)
	if err := r.fillLedger(ctx, ledger); err != nil {
		return err
	} else if err := ledger.Commit(ctx); err != nil {
		return err
	} else if err := p.proveProject(ctx, scratch, r); err != nil {
		return err
	}
	w := scratch.Warehouse
	for _, t := range r.Tables {
		if err := requireRoom(ctx, w, t); err != nil {
			return err
		} else if err := w.Exec(ctx, t.create(w)); err != nil {
			return err
		} else if err := r.fillTable(ctx, w, t); err != nil {
			return err
		}
		p.reached("drop proved table")
		if err := w.Exec(ctx, warehouse.Drop(t.in(w))); err != nil {
			return err
		}
	}
	return nil
}

// requireRoom keeps a proof from filling the disk that loads need. A table takes up to twice its size again while its parts are merged.
func requireRoom(ctx context.Context, w *warehouse.Client, t table) error {
	const spare = 256 << 20
	needed := uint64(3*t.Bytes + spare)
	free, _, err := w.Room(ctx)
	if err == nil && free < needed {
		return message.Error("backup.no_room", "table", t.Name, "needed", humanize.Bytes(needed), "free", humanize.Bytes(free))
	}
	return err
}
