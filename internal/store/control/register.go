package control

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// SkippedFiles has the content of each of these names that was passed over as a copy of another file.
func (s *Store) SkippedFiles(ctx context.Context, feed string, names []string) (map[string]string, error) {
	rows, _ := s.pool.Query(ctx, `SELECT name, sha256 FROM skipped_files WHERE feed = $1 AND name = ANY($2)`, feed, names)
	skipped := map[string]string{}
	var name, content string
	_, err := pgx.ForEachRow(rows, []any{&name, &content}, func() error {
		skipped[name] = content
		return nil
	})
	return skipped, err
}

// SkipFile records that a name with this content was passed over.
func (l *Lock) SkipFile(ctx context.Context, name, content string) error {
	return l.exec(ctx, `INSERT INTO skipped_files VALUES ($1, $2, $3) ON CONFLICT (feed, name) DO UPDATE SET sha256 = $3`, l.State.Name, name, content)
}

// LastFile is the place of the last file that was loaded into a feed and not undone, or the zero Place.
func (s *Store) LastFile(ctx context.Context, feed string) (last Place, err error) {
	err = s.pool.QueryRow(ctx, `SELECT b.attempt, f.number FROM batches b JOIN batch_files f ON f.batch = b.id
		WHERE b.feed = $1 AND b.kind = 'load' AND f.status = 'published' ORDER BY 1 DESC, 2 DESC LIMIT 1`, feed).Scan(&last.Attempt, &last.File)
	if errors.Is(err, pgx.ErrNoRows) {
		return last, nil
	}
	return last, err
}

// Arrival is when a feed met a name or a content, whatever came of it.
type Arrival struct {
	// Number is the file's index among those that were asked for.
	Number int
	First  Place
	// Purged is set if the rejects and traces of its last arrival have been purged.
	Purged bool
}

// Arrivals lists those of some files whose name or content a feed has met before.
func (s *Store) Arrivals(ctx context.Context, feed string, files []*File) ([]Arrival, error) {
	var names, contents []string
	for _, file := range files {
		names, contents = append(names, file.Name), append(contents, file.SHA256)
	}
	rows, _ := s.pool.Query(ctx, `WITH asked AS (SELECT * FROM unnest($2::text[], $3::text[]) WITH ORDINALITY AS a (name, sha256, number)),
		met AS (SELECT a.number AS asked, f.batch, f.number FROM asked a JOIN batch_files f ON f.feed = $1 AND f.name = a.name
			UNION ALL SELECT a.number, f.batch, f.number FROM asked a JOIN batch_files f ON f.feed = $1 AND f.sha256 = a.sha256)
		SELECT asked - 1, (min(ARRAY[b.attempt, met.number]))[1], (min(ARRAY[b.attempt, met.number]))[2],
			max(b.id) <= (SELECT purged_through FROM feeds WHERE name = $1)
		FROM met JOIN batches b ON b.id = met.batch WHERE b.kind = 'load' AND b.status != 'running' GROUP BY asked ORDER BY asked`,
		pgx.QueryExecModeExec, feed, names, contents)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (a Arrival, err error) {
		err = row.Scan(&a.Number, &a.First.Attempt, &a.First.File, &a.Purged)
		return a, err
	})
}

// Loaded is a file whose rows count.
type Loaded struct {
	Place
	Batch                int64
	Name                 string
	Unchanged, Duplicate int64
	// Purged is set once its rejects and traces are gone.
	Purged bool
}

// LoadedFrom lists, oldest first, the published files that the source gave from an attempt on.
func (s *Store) LoadedFrom(ctx context.Context, feed string, attempt uint32) ([]Loaded, error) {
	rows, _ := s.pool.Query(ctx, `SELECT b.attempt, f.number, b.id, f.name, (f.counts->>'unchanged')::bigint, (f.counts->>'duplicate')::bigint,
			b.id <= (SELECT purged_through FROM feeds WHERE name = $1)
		FROM batches b JOIN batch_files f ON f.batch = b.id
		WHERE b.feed = $1 AND b.attempt >= $2 AND b.kind = 'load' AND f.status = 'published' ORDER BY 1, 2`, feed, attempt)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Loaded])
}

// WithdrawnFiles lists the places of the files that corrected ones have replaced.
func (s *Store) WithdrawnFiles(ctx context.Context, feed string) ([]Place, error) {
	rows, _ := s.pool.Query(ctx, `SELECT b.attempt, f.number FROM batch_files f JOIN batches b ON b.id = f.batch WHERE f.feed = $1 AND f.status = 'withdrawn'`, feed)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Place])
}
