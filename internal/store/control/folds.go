package control

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// Fold is some attempts in a row that have one entry in the ledger: the last one's, with one file.
type Fold struct{ First, Last uint32 }

// Folds are a feed's, in order.
type Folds []Fold

// Folds lists a feed's.
func (s *Store) Folds(ctx context.Context, feed string) (Folds, error) {
	rows, _ := s.pool.Query(ctx, `SELECT attempt - folded, attempt FROM batches WHERE feed = $1 AND folded > 0 ORDER BY attempt`, feed)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Fold])
}

// Around is the fold that has an attempt, or else that attempt alone.
func (f Folds) Around(attempt uint32) Fold {
	at, _ := slices.BinarySearchFunc(f, attempt, func(fold Fold, attempt uint32) int { return cmp.Compare(fold.Last, attempt) })
	if at < len(f) && f[at].First <= attempt {
		return f[at]
	}
	return Fold{attempt, attempt}
}

// Entry is the place under which the ledger has a stored row's.
func (f Folds) Entry(place Place) Place {
	if fold := f.Around(place.Attempt); fold.First < fold.Last {
		return Place{Attempt: fold.Last}
	}
	return place
}

// entryOfAttempt is SQL for the attempt under which the ledger has that of a stored row, which is called asked. The feed is $1.
const entryOfAttempt = `coalesce((SELECT CASE WHEN attempt - folded <= asked THEN attempt END FROM batches
	WHERE feed = $1 AND folded > 0 AND attempt >= asked ORDER BY attempt LIMIT 1), asked)`

// ofAttempts is SQL that picks the batches of the feed $1 that have the attempts $2.
const ofAttempts = `feed = $1 AND attempt = ANY(ARRAY(SELECT DISTINCT ` + entryOfAttempt + ` FROM unnest($2::bigint[]) AS asked))`

// Starts has the time at which each of a feed's published attempts began, also of those that are folded.
func (s *Store) Starts(ctx context.Context, feed string) (map[uint32]time.Time, error) {
	rows, _ := s.pool.Query(ctx, `SELECT attempt - folded + place - 1, at
		FROM batches, unnest(coalesce(starts, ARRAY[started_at])) WITH ORDINALITY AS each (at, place) WHERE feed = $1 AND status = 'published'`, feed)
	starts := map[uint32]time.Time{}
	var attempt uint32
	var at time.Time
	_, err := pgx.ForEachRow(rows, []any{&attempt, &at}, func() error {
		starts[attempt] = at
		return nil
	})
	return starts, err
}
