package control

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

// Undo names the files that are taken back.
type Undo struct {
	Batch  int64
	Files  []uint32
	Reason string
}

func (u *Undo) save(ctx context.Context, tx pgx.Tx) error {
	var statements pgx.Batch
	statements.Queue(`UPDATE batch_files SET status = 'undone' WHERE batch = $1 AND number = ANY($2)`, u.Batch, u.Files)
	statements.Queue(`UPDATE batch_files SET status = 'published', withdrawn_by = NULL, withdrawn_by_file = NULL
		WHERE feed = (SELECT feed FROM batches WHERE id = $1) AND withdrawn_by = $1 AND withdrawn_by_file = ANY($2)`, u.Batch, u.Files)
	statements.Queue(`DELETE FROM meetings WHERE batch = $1 AND file = ANY($2)`, u.Batch, u.Files)
	statements.Queue(`UPDATE batches SET status = 'undone', reason = $2 WHERE id = $1
		AND NOT EXISTS (SELECT FROM batch_files WHERE batch = $1 AND status != 'undone')`, u.Batch, u.Reason)
	return tx.SendBatch(ctx, &statements).Close()
}

// Dependents lists, newest first, the other files whose outcome depended on these files of a batch.
func (s *Store) Dependents(ctx context.Context, b *Batch, files []uint32) ([]*File, error) {
	rows, _ := s.pool.Query(ctx, selectFiles+`WHERE (f.batch, f.number) IN (
			SELECT batch, file FROM meetings WHERE feed = $1 AND met_attempt = $2 AND met_file = ANY($3))
		AND NOT (f.batch = $4 AND f.number = ANY($3)) ORDER BY b.attempt DESC, f.number DESC`, b.Feed, b.Attempt, files, b.ID)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[File])
}

func saveDependencies(ctx context.Context, tx pgx.Tx, c Commit) error {
	const pairs = `unnest($3::bigint[], $4::bigint[], $5::bigint[]) AS m (file, met_attempt, met_file)`
	var statements pgx.Batch
	queue := func(statement string, dependencies []Dependency) {
		var files, metAttempts, metFiles []uint32
		for _, m := range dependencies {
			files, metAttempts, metFiles = append(files, m.File), append(metAttempts, m.On.Attempt), append(metFiles, m.On.File)
		}
		if len(dependencies) > 0 {
			statements.Queue(statement, c.Batch.ID, c.Batch.Feed, files, metAttempts, metFiles)
		}
	}
	queue(`INSERT INTO meetings (batch, feed, file, met_attempt, met_file) SELECT $1, $2, m.* FROM `+pairs+` ON CONFLICT DO NOTHING`,
		append(c.Dependencies, c.Withdrawn...))
	queue(`UPDATE batch_files f SET status = 'withdrawn', withdrawn_by = $1, withdrawn_by_file = m.file FROM batches b, `+pairs+`
		WHERE b.feed = $2 AND b.attempt = m.met_attempt AND f.batch = b.id AND f.number = m.met_file`, c.Withdrawn)
	return tx.SendBatch(ctx, &statements).Close()
}

// StandingCounts has the accounts of each batch by its id, less those of its files that were undone while it stays published.
func (s *Store) StandingCounts(ctx context.Context, batches []*Batch) (map[int64]Counts, error) {
	counts, partial := map[int64]Counts{}, map[int64]Counts{}
	for _, b := range batches {
		counts[b.ID] = b.Counts
	}
	rows, _ := s.pool.Query(ctx, `SELECT batch, counts FROM batch_files WHERE status != 'undone' AND batch IN (
		SELECT batch FROM batch_files WHERE batch = ANY($1) AND status = 'undone')`, slices.Collect(maps.Keys(counts)))
	files, err := pgx.CollectRows(rows, pgx.RowToStructByNameLax[File])
	for _, file := range files {
		partial[file.Batch] = partial[file.Batch].Plus(file.Counts)
	}
	maps.Copy(counts, partial)
	return counts, err
}
