package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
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
)

// BackupRecord is the last outcome of a task.
type BackupRecord struct {
	Task    BackupTask
	Backup  string
	TakenAt time.Time
	// Place names the storage.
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
