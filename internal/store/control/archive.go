package control

import (
	"context"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// Figures are what some rows must come to, wherever they are.
type Figures struct {
	Rows int64 `json:"rows"`
	// Sums has the sum of each int and decimal column.
	Sums map[string]string `json:"control_sums"`
	// Checksums has one for each column, which ties every value to its row.
	Checksums map[string]string `json:"checksums"`
}

// Equal tells whether two sets of rows are the same.
func (f Figures) Equal(other Figures) bool {
	return f.Rows == other.Rows && maps.Equal(f.Sums, other.Sums) && maps.Equal(f.Checksums, other.Checksums)
}

// Manifest describes one Parquet file of the archive, and is stored beside it.
type Manifest struct {
	Format   int             `json:"format"`
	Key      string          `json:"key"`
	Feed     string          `json:"feed"`
	Month    Month           `json:"month"`
	Timezone string          `json:"timezone"`
	Schema   []project.Field `json:"schema"`
	Figures
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	// Version is the object's, in a bucket that keeps versions.
	Version string `json:"version,omitempty"`
	// Through is the last attempt whose rows it can have.
	Through uint32 `json:"through"`
	// Follows has the keys of the earlier files that have the month's other rows.
	Follows []string `json:"follows,omitempty"`
	// Replaces has the keys of the files that had the same rows, with columns in clear that this one has masked.
	Replaces    []string  `json:"replaces,omitempty"`
	ArchivedAt  time.Time `json:"archived_at"`
	LockedUntil time.Time `json:"locked_until,omitzero"`
}

// ArchiveFile is an entry of the catalogue.
type ArchiveFile struct {
	Manifest Manifest
	// Pending is set from before the upload until the rows leave DW.
	Pending bool
}

// ArchiveFiles is the catalogue, by key.
func (s *Store) ArchiveFiles(ctx context.Context) (map[string]ArchiveFile, error) {
	rows, _ := s.pool.Query(ctx, `SELECT manifest, pending FROM archive_files`)
	return collectBy(rows, func(file ArchiveFile) string { return file.Manifest.Key })
}

// SaveArchiveFile adds an entry to the catalogue, or replaces its manifest.
func (s *Store) SaveArchiveFile(ctx context.Context, f ArchiveFile) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO archive_files (key, feed, manifest, pending) VALUES ($1, $2, $3, $4)
		ON CONFLICT (key) DO UPDATE SET manifest = $3`, f.Manifest.Key, f.Manifest.Feed, f.Manifest, f.Pending)
	return err
}

// DisownPendingFiles lists the keys of the pending entries, none of which can then stand for a month.
func (s *Store) DisownPendingFiles(ctx context.Context) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `UPDATE archive_files SET feed = '' WHERE pending RETURNING key`)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// ForgetArchiveFile removes a pending entry.
func (s *Store) ForgetArchiveFile(ctx context.Context, key string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM archive_files WHERE key = $1 AND pending`, key)
	return err
}

// SaveArchived is the point of no return for a month: the snapshot gives its rows up, the file with
// this key, if any, stands for them, and the batches of these attempts can no longer be undone.
func (l *Lock) SaveArchived(ctx context.Context, snapshot Snapshot, month Month, key string, attempts []uint32) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if key != "" {
			if err := fenced(ctx, tx, `UPDATE archive_files SET pending = false WHERE key = $1 AND feed = $2`, key, l.State.Name); err != nil {
				return err
			}
		}
		var statements pgx.Batch
		statements.Queue(`UPDATE feeds SET snapshot = $2 WHERE name = $1`, l.State.Name, snapshot)
		statements.Queue(`UPDATE batches SET thinned = true, archived = array_remove(archived, $3::int) || $3::int WHERE `+ofAttempts,
			l.State.Name, attempts, int(month))
		return tx.SendBatch(ctx, &statements).Close()
	})
}

// SkipAttempts stores a snapshot, and keeps later attempts from taking a number up to last.
func (l *Lock) SkipAttempts(ctx context.Context, snapshot Snapshot, last uint32) error {
	return l.exec(ctx, `UPDATE feeds SET snapshot = $2, last_attempt = greatest(last_attempt, $3) WHERE name = $1`, l.State.Name, snapshot, int64(last))
}

// ArchivedMonths lists, in order, the months from which rows that these attempts wrote or ended have been archived.
func (s *Store) ArchivedMonths(ctx context.Context, feed string, attempts ...uint32) ([]Month, error) {
	rows, _ := s.pool.Query(ctx, `SELECT DISTINCT unnest(archived) FROM batches WHERE `+ofAttempts+` ORDER BY 1`, feed, attempts)
	return pgx.CollectRows(rows, pgx.RowTo[Month])
}
