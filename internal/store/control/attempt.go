package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/decant-etl/decant/internal/project"
)

// Open numbers a new attempt. A batch without an ID enters the ledger as running;
// a batch with one, or none at all, is left as it is until the attempt ends.
func (l *Lock) Open(ctx context.Context, b *Batch, feed *project.Feed) (uint32, error) {
	err := l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		var attempt uint32
		err := tx.QueryRow(ctx, `UPDATE feeds SET last_attempt = last_attempt + 1, open_attempt = last_attempt + 1
			WHERE name = $1 AND open_attempt = 0 RETURNING open_attempt`, l.State.Name).Scan(&attempt)
		if err != nil || b == nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO feed_versions (feed, version, definition) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			b.Feed, b.FeedVersion, string(feed.Definition()))
		if err == nil {
			err = saveMethod(ctx, tx, feed, attempt)
		}
		if err != nil || b.ID != 0 {
			return err
		}
		b.Status, b.Attempt = Running, attempt
		err = tx.QueryRow(ctx, `INSERT INTO batches (feed, kind, mode, status, attempt, actor, feed_version, dictionaries, fingerprint, edits, started_at, token_users)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, coalesce($11, now()), `+tokenUsers("$6")+`) RETURNING id, started_at, token_users`,
			b.Feed, b.Kind, b.Mode, b.Status, attempt, b.Actor, b.FeedVersion, b.Dictionaries, b.Fingerprint, b.Edits,
			pgtype.Timestamptz{Time: b.StartedAt, Valid: !b.StartedAt.IsZero()}).Scan(&b.ID, &b.StartedAt, &b.TokenUsers)
		if err != nil {
			return err
		}
		return saveFiles(ctx, tx, b)
	})
	return l.State.OpenAttempt, err
}

// Attaching must succeed before the attempt puts a row outside its scratch tables.
func (l *Lock) Attaching(ctx context.Context, attempt uint32) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		return fenced(ctx, tx, `UPDATE feeds SET attaching = true WHERE name = $1 AND open_attempt = $2`, l.State.Name, attempt)
	})
}

// Dependency says that the outcome of one of a batch's files depended on the rows of another file.
type Dependency struct {
	File uint32
	On   Place
}

// Commit is everything that becomes true at once when an attempt is published.
type Commit struct {
	Attempt  uint32
	Snapshot Snapshot
	// Days are those whose rows change, each as midnight in UTC.
	Days []time.Time
	// Batch is saved as published, unless it is nil.
	Batch        *Batch
	Dependencies []Dependency
	// Withdrawn are the earlier files that the batch's files replace.
	Withdrawn []Dependency
	// Undo takes files of an earlier batch back, unless it is nil.
	Undo *Undo
	// Revisions are nil but for a dictionary.
	Revisions *Revisions
	// Rebuilt is nil but for a rebuild.
	Rebuilt *Rebuilt
}

// Commit is the point of no return.
func (l *Lock) Commit(ctx context.Context, c Commit) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		err := fenced(ctx, tx, `UPDATE feeds SET snapshot = $3, open_attempt = 0, attaching = false
			WHERE name = $1 AND open_attempt = $2`, l.State.Name, c.Attempt, c.Snapshot)
		if err == nil {
			_, err = tx.Exec(ctx, `INSERT INTO changed_days VALUES ($1, $2, coalesce($3::date[], '{}'))`, l.State.Name, c.Attempt, c.Days)
		}
		if err == nil && c.Rebuilt != nil {
			err = c.Rebuilt.save(ctx, tx, l.State.Name)
		}
		if err == nil && c.Undo != nil {
			if err = c.Undo.save(ctx, tx); err == nil {
				err = c.Revisions.save(ctx, tx, l.State.Name, c.Attempt, c.Undo.Batch, Undone)
			}
		}
		if err != nil || c.Batch == nil {
			return err
		}
		if err := c.Revisions.save(ctx, tx, l.State.Name, c.Attempt, c.Batch.ID, Published); err != nil {
			return err
		}
		c.Batch.Status, c.Batch.Attempt, c.Batch.Reason = Published, c.Attempt, ""
		if err := saveEnd(ctx, tx, c.Batch); err != nil {
			return err
		}
		return saveDependencies(ctx, tx, c)
	})
}

// ChangedDays lists, in order, the days whose rows the commits of some attempts changed. Both ends are included.
func (s *Store) ChangedDays(ctx context.Context, feed string, first, last uint32) ([]time.Time, error) {
	rows, _ := s.pool.Query(ctx, `SELECT DISTINCT unnest(days) FROM changed_days WHERE feed = $1 AND attempt BETWEEN $2 AND $3 ORDER BY 1`, feed, first, last)
	return pgx.CollectRows(rows, pgx.RowTo[time.Time])
}

// Hold ends the open attempt with its batch held. Nothing was attached.
func (l *Lock) Hold(ctx context.Context, b *Batch, attempt uint32, reason string, revisions *Revisions) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		err := fenced(ctx, tx, `UPDATE feeds SET open_attempt = 0 WHERE name = $1 AND open_attempt = $2`, l.State.Name, attempt)
		if err == nil {
			err = revisions.save(ctx, tx, l.State.Name, b.Attempt, b.ID, Held)
		}
		if err != nil {
			return err
		}
		b.Status, b.Reason, b.ReleasedBy, b.HeldBecause = Held, reason, "", ""
		return saveEnd(ctx, tx, b)
	})
}

// Abandon fences the open attempt, hides what it may have attached, and fails its batch.
// Without a reason the batch leaves the ledger, because its files are about to be taken again.
func (l *Lock) Abandon(ctx context.Context, reason string) error {
	snapshot := l.State.Snapshot
	if l.State.Attaching {
		snapshot.Abandoned = append(snapshot.Abandoned, l.State.OpenAttempt)
	}
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		err := fenced(ctx, tx, `UPDATE feeds SET snapshot = $3, open_attempt = 0, attaching = false
			WHERE name = $1 AND open_attempt = $2`, l.State.Name, l.State.OpenAttempt, snapshot)
		if err != nil {
			return err
		}
		if reason == "" {
			_, err = tx.Exec(ctx, `DELETE FROM batches WHERE feed = $1 AND status = 'running'`, l.State.Name)
			return err
		}
		_, err = tx.Exec(ctx, `WITH failed AS (
				UPDATE batches SET status = 'failed', reason = $2, ended_at = now() WHERE feed = $1 AND status = 'running' RETURNING id)
			UPDATE batch_files SET status = 'failed' WHERE batch IN (SELECT id FROM failed)`, l.State.Name, storable(reason))
		return err
	})
}

// Discard ends a held batch. Its files become Discarded, which `run` leaves alone, or Superseded.
// A superseded source is to be tried anew, even if it was once set aside.
func (l *Lock) Discard(ctx context.Context, id int64, files Status, reason string) error {
	return l.exec(ctx, `WITH set_aside AS (
			UPDATE batches b SET fingerprint = '' FROM batches held WHERE $2 = 'superseded' AND held.id = $1 AND held.status = 'held' AND held.fingerprint != ''
				AND b.feed = held.feed AND b.kind = 'load' AND b.status IN ('undone', 'discarded') AND b.fingerprint = held.fingerprint),
		discarded AS (
			UPDATE batches SET status = 'discarded', reason = $3, ended_at = now(),
				fingerprint = CASE WHEN $2 = 'superseded' THEN '' ELSE fingerprint END
			WHERE id = $1 AND status = 'held' RETURNING id)
		UPDATE batch_files SET status = $2 WHERE batch IN (SELECT id FROM discarded)`, id, files, reason)
}

func saveEnd(ctx context.Context, tx pgx.Tx, b *Batch) error {
	err := tx.QueryRow(ctx, `UPDATE batches SET status = $2, reason = $3, attempt = $4, dictionaries = $5, floor_before = $6,
		counts = $7, timings = $8, position = $9, position_before = $10, released_by = $11, held_because = $12, ended_at = now() WHERE id = $1 RETURNING ended_at`,
		b.ID, b.Status, b.Reason, b.Attempt, b.Dictionaries, b.FloorBefore,
		b.Counts, append([]Timing{}, b.Timings...), b.Position, b.PositionBefore, b.ReleasedBy, b.HeldBecause).Scan(&b.EndedAt)
	if err != nil {
		return err
	}
	return saveFiles(ctx, tx, b)
}
