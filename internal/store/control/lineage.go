package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Lineage says where the rows of a replayed or reprocessed input have been.
type Lineage struct {
	// Origin first read the rows, at LoadedAt. Parent had them last.
	Origin   Place     `json:"origin"`
	Parent   Place     `json:"parent"`
	LoadedAt time.Time `json:"loaded_at"`
	// ByHand is set once the rows have come back from a person.
	ByHand bool `json:"by_hand,omitempty"`
	// Reread is set when the rows are read anew from the kept copy of Origin.
	Reread bool `json:"reread,omitempty"`
}

const amongPlaces = `IN (SELECT * FROM unnest($2::bigint[], $3::bigint[]))`

// SuccessorFiles makes a new input for the rows of each of these places, in their order, with its lineage.
func (s *Store) SuccessorFiles(ctx context.Context, feed string, places []Place) ([]*File, error) {
	attempts, numbers := split(places)
	rows, _ := s.pool.Query(ctx, `SELECT asked, place.number, f.name, f.sha256, f.details, f.lineage, coalesce(b.starts[asked - b.attempt + b.folded + 1], b.started_at)
		FROM (SELECT DISTINCT * FROM unnest($2::bigint[], $3::bigint[])) AS place (asked, number),
			LATERAL (SELECT * FROM batches WHERE feed = $1 AND status = 'published' AND attempt = `+entryOfAttempt+` LIMIT 1) AS b,
			LATERAL (SELECT * FROM batch_files WHERE batch = b.id AND number = CASE b.folded WHEN 0 THEN place.number ELSE 0 END LIMIT 1) AS f
		ORDER BY 1, 2`, feed, attempts, numbers)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*File, error) {
		successor := &File{}
		var parent Place
		var loadedAt time.Time
		err := row.Scan(&parent.Attempt, &parent.File, &successor.Name, &successor.SHA256, &successor.Details, &successor.Lineage, &loadedAt)
		if successor.Lineage == nil {
			successor.Lineage = &Lineage{Origin: parent, LoadedAt: loadedAt}
		}
		successor.Lineage.Parent, successor.Lineage.Reread = parent, false
		return successor, err
	})
}

// Descendants lists the published inputs whose rows these places first read.
func (s *Store) Descendants(ctx context.Context, feed string, origins []Place) ([]*File, error) {
	attempts, numbers := split(origins)
	rows, _ := s.pool.Query(ctx, selectFiles+`WHERE f.feed = $1 AND f.status = 'published' AND f.lineage IS NOT NULL
		AND ((f.lineage #>> '{origin,attempt}')::bigint, (f.lineage #>> '{origin,file}')::bigint) `+amongPlaces, feed, attempts, numbers)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[File])
}

func split(places []Place) (attempts, numbers []uint32) {
	for _, place := range places {
		attempts, numbers = append(attempts, place.Attempt), append(numbers, place.File)
	}
	return attempts, numbers
}
