package archive

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
)

// damaged tells a storage that has lost or altered something from one that cannot be reached.
func damaged(err error) bool { return errors.Is(err, errAltered) || errors.Is(err, fs.ErrNotExist) }

// record keeps a task's outcome for `status`, also that of one that ran out of time.
func (a *Archiver) record(ctx context.Context, task control.BackupTask, b Backup, place string, now time.Time, failure error) error {
	r := control.BackupRecord{Task: task, Backup: b.ID, TakenAt: b.TakenAt, Place: place, At: now, Damaged: damaged(failure)}
	if errors.Is(ctx.Err(), context.Canceled) && failure != nil {
		return nil // being stopped says nothing of the backup
	} else if failure != nil {
		r.Failure = failure.Error()
	}
	return a.stores.Control.RecordBackup(context.WithoutCancel(ctx), r)
}

// mended notes that the damage which a proof found has been made up for. Its failure stands until a proof passes.
func (a *Archiver) mended(ctx context.Context, proof control.BackupRecord) error {
	if !proof.Damaged {
		return nil
	}
	proof.Damaged = false
	return a.stores.Control.RecordBackup(ctx, proof)
}

// offsiteFailureStands tells whether a task last failed on the copy that is off the machine, which a success in another place must not hide.
func (a *Archiver) offsiteFailureStands(ctx context.Context, task control.BackupTask, place storage) (bool, error) {
	records, err := a.stores.Control.BackupRecords(ctx)
	last := records[task]
	return last.Failure != "" && last.Place == records[control.OffsiteTask].Place && last.Place != place.String() && task == control.CopyProofTask, err
}
