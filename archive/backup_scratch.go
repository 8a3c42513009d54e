package archive

import (
	"context"
	"errors"
	"os"

	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/store/stores"
)

// tidily runs a backup or a proof, and removes what it made on the way, and first what a killed one left.
func (a *Archiver) tidily(ctx context.Context, work func() error) error {
	if err := a.dropLeftovers(ctx); err != nil {
		return err
	} else if err := os.MkdirAll(a.workFolder(), 0o700); err != nil {
		return err
	}
	return errors.Join(work(), a.dropLeftovers(context.WithoutCancel(ctx)))
}

// dropLeftovers is for the holder of the archive's lock. The work folder goes last, since it is the sign that there is something to drop.
func (a *Archiver) dropLeftovers(ctx context.Context) error {
	if !localfile.Exists(a.workFolder()) {
		return nil
	} else if err := errors.Join(a.dropFrozen(ctx), a.stores.DropScratch(ctx, stores.ProofScratch)); err != nil {
		return err
	}
	return os.RemoveAll(a.workFolder())
}

// sweep clears up after a backup or a proof that was killed, unless one is running.
func (a *Archiver) sweep(ctx context.Context) error {
	if !localfile.Exists(a.workFolder()) {
		return nil
	}
	return a.stores.Control.IfFree(ctx, lockName, func() error { return a.dropLeftovers(ctx) })
}
