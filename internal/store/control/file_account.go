package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// FileAccount is a file's entry in the ledger, with what is known of its rows once they are gone.
type FileAccount struct {
	Place
	project.PathValues
	Batch     int64
	Kind      Kind
	Status    Status
	Counts    Counts
	Lineage   *Lineage
	StartedAt time.Time
	// FirstDay and LastDay bound the days that its batch changed, and are empty if it changed none. HasDays is false if the ledger does not say.
	FirstDay, LastDay string
	HasDays           bool
	// Purged is set once its rejects are, and Thinned if DW may lack some of its rows.
	Purged, Thinned bool
}

// FileAccounts lists, oldest first, a feed's files that are published, withdrawn or held.
func (s *Store) FileAccounts(ctx context.Context, feed *project.Feed) ([]*FileAccount, error) {
	rows, _ := s.pool.Query(ctx, `SELECT b.attempt, f.number, f.name, coalesce(f.details->'delivery', '{}'), b.id, b.kind, f.status, f.counts, f.lineage, b.started_at,
			coalesce(span.first::text, ''), coalesce(span.last::text, ''), c.days IS NOT NULL, b.id <= feeds.purged_through, b.thinned
		FROM batch_files f JOIN batches b ON b.id = f.batch JOIN feeds ON feeds.name = b.feed
			LEFT JOIN changed_days c ON c.feed = b.feed AND c.attempt = b.attempt,
			LATERAL (SELECT min(day) AS first, max(day) AS last FROM unnest(c.days) AS day) AS span
		WHERE b.feed = $1 AND f.status IN ('published', 'withdrawn', 'held') ORDER BY 1, 2`, feed.Name)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*FileAccount, error) {
		f, name := &FileAccount{}, ""
		err := row.Scan(&f.Attempt, &f.File, &name, &f.PathValues, &f.Batch, &f.Kind, &f.Status, &f.Counts, &f.Lineage, &f.StartedAt,
			&f.FirstDay, &f.LastDay, &f.HasDays, &f.Purged, &f.Thinned)
		f.PathValues = valuesNow(feed, name, f.PathValues)
		return f, err
	})
}
