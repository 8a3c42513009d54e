package control

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// The statuses of a run and its tasks, beside Running and Failed.
const (
	// Queued waits for a server to take it up, and Pending for other tasks or for a place.
	Queued    Status = "queued"
	Pending   Status = "pending"
	Succeeded Status = "succeeded"
	Cancelled Status = "cancelled"
	// Skipped did not have to run, and Blocked could not because another task had failed.
	Skipped Status = "skipped"
	Blocked Status = "blocked"
)

// JobRun is one run of a job.
type JobRun struct {
	ID  int64
	Job string
	// Slot is nil for a run that was asked for.
	Slot   *time.Time
	Actor  string
	Status Status
	Reason string
	// Parent is the run whose step started this one, or 0.
	Parent int64
	// Kills counts how often a process has died under it.
	Kills     int
	StartedAt time.Time
	EndedAt   *time.Time
	// Day is its business date, unless that follows from the clock alone.
	// FirstDay and LastDay are set if it was asked for certain dates, of which it takes only Day.
	Day, FirstDay, LastDay string

	// Tasks are in the job's order. Lists of runs leave them out.
	Tasks []*JobTask `db:"-"`
}

// JobTask is how one task of a run stands.
type JobTask struct {
	Name               string
	Position           int
	Status             Status
	Tries              int
	StartedAt, EndedAt *time.Time
	Result             TaskResult
	Detail             string
}

// TaskResult is what a task's tries have done.
type TaskResult struct {
	Counts  Counts  `json:"counts"`
	Batches []int64 `json:"batches,omitempty"`
	// Unpublished are the held and failed batches of the last try.
	Unpublished []int64 `json:"unpublished,omitempty"`
	// Rows were exported, archived, or found to differ.
	Rows int64 `json:"rows,omitempty"`
	// Run is the run of another job that the task started.
	Run int64 `json:"run,omitempty"`
	// Seconds is how long the last try took.
	Seconds float64 `json:"seconds"`
}

// JobSchedule is where a job stands in its schedule.
type JobSchedule struct {
	Job      string
	Schedule string
	Due      *time.Time
	Paused   bool
	// Open is set while a run is queued or running, or was left so by a process that died.
	Open bool
}

// JobLine is an entry of a run's log.
type JobLine struct {
	Task    string
	At      time.Time
	Message string
}

const (
	selectRuns      = `SELECT id, job, slot, actor, status, reason, parent, kills, started_at, ended_at, day, first_day, last_day FROM job_runs `
	selectSchedules = `SELECT job, schedule, due, paused, EXISTS (SELECT FROM job_runs r WHERE r.job = s.job AND ended_at IS NULL AND parent = 0)
		FROM job_schedules s `
)

// JobSchedules has a row for each job that was ever scheduled, run or paused.
func (s *Store) JobSchedules(ctx context.Context) (map[string]JobSchedule, error) {
	rows, _ := s.pool.Query(ctx, selectSchedules)
	return collectBy(rows, func(schedule JobSchedule) string { return schedule.Job })
}

// PauseJob stops a job's slots, or lets them go on with the next that comes.
func (s *Store) PauseJob(ctx context.Context, job string, paused bool) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO job_schedules (job, paused) VALUES ($1, $2)
		ON CONFLICT (job) DO UPDATE SET paused = $2, due = NULL, schedule = ''`, job, paused)
	return err
}

// JobRuns lists a job's last runs, newest first.
func (s *Store) JobRuns(ctx context.Context, job string, last int) ([]*JobRun, error) {
	rows, _ := s.pool.Query(ctx, selectRuns+`WHERE job = $1 ORDER BY id DESC LIMIT $2`, job, last)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[JobRun])
}

// LastRunOfRange is the newest run that a job has had for just these dates, without its tasks, or nil.
func (s *Store) LastRunOfRange(ctx context.Context, job, first, last string) (*JobRun, error) {
	rows, _ := s.pool.Query(ctx, selectRuns+`WHERE job = $1 AND first_day = $2 AND last_day = $3 AND parent = 0 ORDER BY id DESC LIMIT 1`, job, first, last)
	run, err := pgx.CollectExactlyOneRow(rows, pgx.RowToAddrOfStructByPos[JobRun])
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return run, err
}

// JobRun returns one run with its tasks.
func (s *Store) JobRun(ctx context.Context, id int64) (*JobRun, error) {
	rows, _ := s.pool.Query(ctx, selectRuns+`WHERE id = $1`, id)
	run, err := pgx.CollectExactlyOneRow(rows, pgx.RowToAddrOfStructByPos[JobRun])
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, project.Usage("job.run_not_found", "run", id)
	} else if err != nil {
		return nil, err
	}
	rows, _ = s.pool.Query(ctx, `SELECT name, position, status, tries, started_at, ended_at, result, detail FROM job_tasks WHERE run = $1 ORDER BY position`, id)
	run.Tasks, err = pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[JobTask])
	return run, err
}

// JobLog lists a run's log.
func (s *Store) JobLog(ctx context.Context, run int64) ([]JobLine, error) {
	rows, _ := s.pool.Query(ctx, `SELECT task, at, message FROM job_logs WHERE run = $1 ORDER BY id`, run)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[JobLine])
}

// TaskDurations has the median of each task's successes in the job's last 10 runs.
func (s *Store) TaskDurations(ctx context.Context, job string) (map[string]time.Duration, error) {
	rows, _ := s.pool.Query(ctx, `SELECT name, percentile_cont(0.5) WITHIN GROUP (ORDER BY (result->'seconds')::float) FROM job_tasks
		WHERE status = 'succeeded' AND run IN (SELECT id FROM job_runs WHERE job = $1 ORDER BY id DESC LIMIT 10) GROUP BY name`, job)
	durations := map[string]time.Duration{}
	var name string
	var seconds float64
	_, err := pgx.ForEachRow(rows, []any{&name, &seconds}, func() error {
		durations[name] = time.Duration(seconds * float64(time.Second))
		return nil
	})
	return durations, err
}

// QueueRun leaves a run for a server: a new one, or one that has ended and is to be resumed.
func (s *Store) QueueRun(ctx context.Context, run *JobRun) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `INSERT INTO job_schedules (job) VALUES ($1) ON CONFLICT DO NOTHING`, run.Job); err != nil {
			return err
		}
		run.Status, run.Parent, run.Kills, run.EndedAt = Queued, 0, 0, nil
		return saveRun(ctx, tx, run)
	})
}

// CancelRun asks the process that has a run to end it.
func (s *Store) CancelRun(ctx context.Context, id int64) error {
	_, err := s.pool.Exec(ctx, `UPDATE job_runs SET cancelling = true WHERE id = $1 AND ended_at IS NULL`, id)
	return err
}

func saveRun(ctx context.Context, tx pgx.Tx, r *JobRun) error {
	if r.ID == 0 {
		return tx.QueryRow(ctx, `INSERT INTO job_runs (job, slot, actor, status, parent, started_at, ended_at, reason, day, first_day, last_day)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING id`,
			r.Job, r.Slot, r.Actor, r.Status, r.Parent, r.StartedAt, r.EndedAt, storable(r.Reason), r.Day, r.FirstDay, r.LastDay).Scan(&r.ID)
	}
	_, err := tx.Exec(ctx, `UPDATE job_runs SET status = $2, reason = $3, parent = $4, kills = $5, ended_at = $6,
		cancelling = cancelling AND $6::timestamptz IS NULL WHERE id = $1`, r.ID, r.Status, storable(r.Reason), r.Parent, r.Kills, r.EndedAt)
	return err
}
