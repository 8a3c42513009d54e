package control

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/base/message"
)

// BackupTask is something that is done with backups, and of which the last outcome is kept.
type BackupTask string

// The tasks. OffsiteTask is the last backup or copy that is known to lie on another machine.
const (
	TakeTask      BackupTask = "take"
	CopyTask      BackupTask = "copy"
	OffsiteTask   BackupTask = "offsite"
	ProofTask     BackupTask = "proof"
	CopyProofTask BackupTask = "copy proof"
	// PassphraseTask fails while backups are under a new passphrase that nobody has confirmed.
	PassphraseTask BackupTask = "passphrase"
	// ShippingPause stands from a restore until somebody says that this installation is the branch, and not a drill.
	ShippingPause BackupTask = "shipping pause"
)

// restoreOf is followed by an origin, in the task of a restore.
const restoreOf = "restore of "

// BackupRecord is the last outcome of a task.
type BackupRecord struct {
	Task    BackupTask
	Backup  string
	TakenAt time.Time
	// Place names the storage of a copy, a proof or a restore.
	Place   string
	At      time.Time
	Failure string
	// Damaged means that a piece there is bad, and that nothing has made up for it yet.
	Damaged bool
}

// RecordBackup replaces the record of a task.
func (s *Store) RecordBackup(ctx context.Context, r BackupRecord) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO backup_records VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (task) DO UPDATE
		SET backup = $2, taken_at = $3, place = $4, at = $5, failure = $6, damaged = $7`,
		r.Task, r.Backup, r.TakenAt, storable(r.Place), r.At, storable(r.Failure), r.Damaged)
	return err
}

// BackupRecords has the record of each task that has ever been done.
func (s *Store) BackupRecords(ctx context.Context) (map[BackupTask]BackupRecord, error) {
	rows, _ := s.pool.Query(ctx, `SELECT task, backup, taken_at, place, at, failure, damaged FROM backup_records`)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[BackupRecord])
	byTask := map[BackupTask]BackupRecord{}
	for _, r := range all {
		byTask[r.Task] = r
	}
	return byTask, err
}

// CommitRestore is Commit, and records that the store is filled from a backup of an origin. It cancels the runs that were open then, which belong to the installation that took it.
func (t *Transfer) CommitRestore(ctx context.Context, origin string, r BackupRecord) error {
	if err := t.complete(ctx); err != nil {
		return err
	}
	reason, batch := message.Text("job.open_in_backup", "backup", r.Backup), &pgx.Batch{}
	batch.Queue(`INSERT INTO backup_records VALUES ($1, $2, $3, $4, clock_timestamp(), '', false)`, restoreOf+origin, r.Backup, r.TakenAt, storable(r.Place))
	batch.Queue(`INSERT INTO backup_records VALUES ($1, $2, $3, '', clock_timestamp(), '', false) ON CONFLICT DO NOTHING`, ShippingPause, r.Backup, r.TakenAt)
	batch.Queue(`UPDATE job_tasks SET status = $1, detail = $2 WHERE status = $3`, Cancelled, reason, Running)
	batch.Queue(`UPDATE job_runs SET status = $1, reason = $2, ended_at = greatest(started_at, $3) WHERE ended_at IS NULL`, Cancelled, reason, r.TakenAt)
	if err := t.tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	return t.tx.Commit(ctx)
}

// ResumeShipping ends the ShippingPause.
func (s *Store) ResumeShipping(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM backup_records WHERE task = $1`, ShippingPause)
	return err
}

// Restores has each restore that this store descends from, by the origin of its backup.
func (s *Store) Restores(ctx context.Context) (map[string]BackupRecord, error) {
	records, err := s.BackupRecords(ctx)
	restores := map[string]BackupRecord{}
	for task, r := range records {
		if origin, is := strings.CutPrefix(string(task), restoreOf); is {
			restores[origin] = r
		}
	}
	return restores, err
}
