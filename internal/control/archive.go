package control

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// Month is a year and a month as one number, such as 202403.
type Month int

// MonthOf is the month of a time in its own zone.
func MonthOf(t time.Time) Month { return Month(t.Year()*100 + int(t.Month())) }

func (m Month) String() string { return fmt.Sprintf("%04d-%02d", int(m)/100, int(m)%100) }

// Archived is a month that has files in the archive.
type Archived struct {
	// Files have the keys of those that count. Each row is in one of them.
	Files []string `json:"files"`
	Rows  int64    `json:"rows"`
	// Through is the feed's mark when the last was written. Later attempts' rows are in DW.
	Through uint32 `json:"through"`
	// RestoredUntil is set while DW has the rows again.
	RestoredUntil time.Time `json:"restored_until,omitzero"`
}

// Away tells whether the rows are in the archive alone.
func (a Archived) Away() bool { return len(a.Files) > 0 && a.RestoredUntil.IsZero() }

// Adopted is the rows that a feed found in the archive after its stores were lost. The ledger has no batch of them.
type Adopted struct {
	Through uint32 `json:"through"`
	Rows    int64  `json:"rows"`
}

// Transit is the rows of a month, up to an attempt, while they leave DW or come back to it.
// Readers do not see them, and a recovery deletes them.
type Transit struct {
	Month   Month  `json:"month"`
	Through uint32 `json:"through"`
}

// Away lists, in order, the months that have rows in the archive alone.
func (s Snapshot) Away() []Month {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Archived)), func(m Month) bool { return !s.Archived[m].Away() })
}

// With is the snapshot with one month's entry replaced. One without files is left out.
func (s Snapshot) With(month Month, entry Archived) Snapshot {
	all := map[Month]Archived{}
	maps.Copy(all, s.Archived)
	if all[month] = entry; len(entry.Files) == 0 {
		delete(all, month)
	}
	s.Archived = all
	return s
}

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
	Follows     []string  `json:"follows,omitempty"`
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
		statements.Queue(`UPDATE batches SET thinned = true, archived = array_remove(archived, $3::int) || $3::int WHERE feed = $1 AND attempt = ANY($2)`,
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
	rows, _ := s.pool.Query(ctx, `SELECT DISTINCT unnest(archived) FROM batches WHERE feed = $1 AND attempt = ANY($2) ORDER BY 1`, feed, attempts)
	return pgx.CollectRows(rows, pgx.RowTo[Month])
}

// Exclusively runs work while it alone has the locks of these names, which it takes in order.
// A feed's lock goes by the feed's name.
func (s *Store) Exclusively(ctx context.Context, names []string, work func() error) error {
	conn, err := s.lock(ctx, names[0], func() {})
	if err != nil {
		return err
	}
	defer unlock(ctx, conn)
	for _, name := range names[1:] {
		if _, err := conn.Exec(ctx, awaitLock, s.lockKey(name)); err != nil {
			return err
		}
	}
	return work()
}
