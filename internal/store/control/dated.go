package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// DatedFile is a file that a load has read, with its place among the feed's deliveries.
type DatedFile struct {
	Place
	project.PathValues
	Batch        int64
	Name, SHA256 string
	Status       Status
	Counts       Counts
	// WithdrawnBy is the batch that has corrected it, or 0.
	WithdrawnBy int64
}

// DatedFiles lists, oldest first, all that a feed's loads have read since an attempt, whatever came of it.
// One that was read before the feed had its date or its captures has the values of its name, if that fits the feed's patterns.
func (s *Store) DatedFiles(ctx context.Context, feed *project.Feed, after uint32) ([]*DatedFile, error) {
	rows, _ := s.pool.Query(ctx, `SELECT b.attempt, f.number, b.id, f.name, f.sha256, f.status, f.counts, coalesce(f.withdrawn_by, 0), coalesce(f.details->'delivery', '{}')
		FROM batch_files f JOIN batches b ON b.id = f.batch WHERE b.feed = $1 AND b.kind = 'load' AND b.attempt > $2 ORDER BY 1, 2`, feed.Name, after)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*DatedFile, error) {
		f := &DatedFile{}
		err := row.Scan(&f.Attempt, &f.File, &f.Batch, &f.Name, &f.SHA256, &f.Status, &f.Counts, &f.WithdrawnBy, &f.PathValues)
		f.PathValues = valuesNow(feed, f.Name, f.PathValues)
		return f, err
	})
}

// valuesNow gives the values of a file's name in place of stored ones that the feed's patterns have outgrown.
func valuesNow(feed *project.Feed, name string, stored project.PathValues) project.PathValues {
	if stored.Date != "" && feed.HasCaptures(stored.Captures) {
		return stored
	}
	if values, unfit := feed.Source.ValuesOf(name); unfit == nil && values.Date != "" {
		return values
	}
	return stored
}

// PassedOver is a file that was not loaded, because a higher revision or a later snapshot had been, or an undated table that had nothing new for a date.
type PassedOver struct {
	project.PathValues
	Name string
	// SeenAt is set by the ledger.
	SeenAt time.Time
}

// PassedOver lists a feed's, by their dates. One may have been loaded since, after an undo.
func (s *Store) PassedOver(ctx context.Context, feed string) ([]PassedOver, error) {
	rows, _ := s.pool.Query(ctx, `SELECT name, day::text, captures, revision, seen_at FROM passed_over WHERE feed = $1 ORDER BY 2, 3, 1`, feed)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (p PassedOver, err error) {
		err = row.Scan(&p.Name, &p.Date, &p.Captures, &p.Revision, &p.SeenAt)
		return p, err
	})
}

// PassOver records a file.
func (l *Lock) PassOver(ctx context.Context, p PassedOver) error {
	return l.exec(ctx, `INSERT INTO passed_over (feed, name, day, captures, revision) VALUES ($1, $2, $3::text::date, $4, $5) ON CONFLICT DO NOTHING`,
		l.State.Name, p.Name, p.Date, p.Captures, p.Revision)
}
