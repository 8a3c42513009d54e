package control

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/decant-etl/decant/internal/base/message"
)

// keptRuns is how many of a job's runs are kept, with their logs.
const keptRuns = 1000

// jobPrefix keeps the name of a job's lock apart from any feed's.
const jobPrefix = "job:"

// JobLock is the sole right to run one job. As with a feed's Lock, no write succeeds once it is lost.
// It may be used from several goroutines.
type JobLock struct {
	job  string
	mu   sync.Mutex
	conn *lockedConn
}

// LockJob takes a job's lock. If another process has it, LockJob waits, and calls waiting if that lasts. With a nil waiting it returns ErrBusy.
func (s *Store) LockJob(ctx context.Context, job string, waiting func()) (*JobLock, error) {
	conn, err := s.lock(ctx, jobPrefix+job, waiting)
	if err != nil {
		return nil, err
	}
	l := &JobLock{job: job, conn: conn}
	if err := l.exec(ctx, `INSERT INTO job_schedules (job) VALUES ($1) ON CONFLICT DO NOTHING`, job); err != nil {
		l.Unlock(ctx)
		return nil, err
	}
	return l, nil
}

// Unlock gives the lock up.
func (l *JobLock) Unlock(ctx context.Context) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn != nil {
		l.conn.unlock(ctx)
		l.conn = nil // the connection may be another lock's next
	}
}

// lockPatience ends a write to a server that has gone silent.
const lockPatience = time.Minute

func (l *JobLock) change(ctx context.Context, write func(context.Context, pgx.Tx) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn == nil {
		return pgconn.ErrConnClosed
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockPatience)
	defer cancel()
	return pgx.BeginFunc(ctx, l.conn, func(tx pgx.Tx) error { return write(ctx, tx) })
}

func (l *JobLock) exec(ctx context.Context, statement string, args ...any) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, statement, args...)
		return err
	})
}

// State has the job's schedule, and its runs that have not ended, oldest first. Nobody is working on those.
func (l *JobLock) State(ctx context.Context) (schedule JobSchedule, open []*JobRun, err error) {
	err = l.change(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		rows, _ := tx.Query(ctx, selectSchedules+`WHERE job = $1`, l.job)
		if schedule, err = pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[JobSchedule]); err != nil {
			return err
		}
		rows, _ = tx.Query(ctx, selectRuns+`WHERE job = $1 AND ended_at IS NULL ORDER BY id`, l.job)
		open, err = pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[JobRun])
		return err
	})
	return schedule, open, err
}

// Advance sets the next due time and, with it, records the run of the slot before, if one is given.
// The run keeps the ID 0 if that slot has had one, as after the machine's clock was set back.
func (l *JobLock) Advance(ctx context.Context, schedule string, due *time.Time, run *JobRun) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE job_schedules SET schedule = $2, due = $3 WHERE job = $1`, l.job, schedule, due); err != nil || run == nil {
			return err
		}
		var taken bool
		if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM job_runs WHERE job = $1 AND slot = $2)`, l.job, run.Slot).Scan(&taken); err != nil || taken {
			return err
		}
		return saveRun(ctx, tx, run)
	})
}

// SaveRun records a run with just these tasks, and fills in a new one's ID.
// The run of a range's next day, if that is not nil, is recorded with it, so that no kill comes between them.
func (l *JobLock) SaveRun(ctx context.Context, run, next *JobRun) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if err := cmp.Or(saveNext(ctx, tx, run, next), saveRun(ctx, tx, run)); err != nil {
			return err
		}
		batch := &pgx.Batch{}
		batch.Queue(`DELETE FROM job_tasks WHERE run = $1`, run.ID)
		for _, task := range run.Tasks {
			queueTask(batch, run.ID, task)
		}
		batch.Queue(`DELETE FROM job_runs WHERE job = $1 AND ended_at IS NOT NULL AND
			id <= (SELECT id FROM job_runs WHERE job = $1 ORDER BY id DESC OFFSET $2 LIMIT 1)`, l.job, keptRuns)
		return tx.SendBatch(ctx, batch).Close()
	})
}

// saveNext passes a request to cancel on to the next day, if it has come too late for the run itself.
func saveNext(ctx context.Context, tx pgx.Tx, run, next *JobRun) error {
	if next == nil {
		return nil
	}
	var asked bool
	if err := tx.QueryRow(ctx, `SELECT cancelling FROM job_runs WHERE id = $1 FOR UPDATE`, run.ID).Scan(&asked); err != nil {
		return err
	} else if asked {
		next.Status, next.Reason, next.EndedAt = Cancelled, message.Text("job.cancelled"), run.EndedAt
	}
	return saveRun(ctx, tx, next)
}

// SaveTask records one task of a run.
func (l *JobLock) SaveTask(ctx context.Context, run int64, task *JobTask) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		batch := &pgx.Batch{}
		queueTask(batch, run, task)
		return tx.SendBatch(ctx, batch).Close()
	})
}

func queueTask(batch *pgx.Batch, run int64, t *JobTask) {
	batch.Queue(`INSERT INTO job_tasks (run, name, position, status, tries, started_at, ended_at, result, detail) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (run, name) DO UPDATE SET status = $4, tries = $5, started_at = $6, ended_at = $7, result = $8, detail = $9`,
		run, t.Name, t.Position, t.Status, t.Tries, t.StartedAt, t.EndedAt, t.Result, storable(t.Detail))
}

// Log adds a line to a run's log.
func (l *JobLock) Log(ctx context.Context, run int64, line JobLine) error {
	return l.exec(ctx, `INSERT INTO job_logs (run, task, at, message) VALUES ($1, $2, $3, $4)`, run, line.Task, line.At, storable(line.Message))
}

// Cancelling tells whether somebody has asked for the run to end. An error means that the lock may be lost.
func (l *JobLock) Cancelling(ctx context.Context, run int64) (asked bool, err error) {
	err = l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		return tx.QueryRow(ctx, `SELECT cancelling FROM job_runs WHERE id = $1`, run).Scan(&asked)
	})
	return asked, err
}

// JobAttended tells whether a process has the job's lock.
func (s *Store) JobAttended(ctx context.Context, job string) (attended bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted
		AND (classid::bigint << 32 | objid::bigint) = hashtextextended($1, 0))`, s.lockKey(jobPrefix+job)).Scan(&attended)
	return attended, err
}
