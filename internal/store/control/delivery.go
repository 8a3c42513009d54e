package control

import (
	"context"
	"maps"

	"github.com/decant-etl/decant/internal/project"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"
)

// Delivery is what was known of a file before it was read.
type Delivery struct {
	project.PathValues
	ControlTotals *ControlTotals `json:"promise,omitempty"`
	// From is where the part of a growing file starts, and After is the content of all before it.
	From  int64  `json:"from,omitempty"`
	After string `json:"after,omitempty"`
}

// ControlTotals is what a control file states.
type ControlTotals struct {
	File string `json:"file"`
	// Figures has the row count, and the sums of columns.
	Figures map[string]decimal.Decimal `json:"figures,omitempty"`
	// Fault completes a sentence about a control file that makes no sense.
	Fault string `json:"fault,omitempty"`
}

// Equal tells whether two control files, either of which may be nil, say the same.
func (p *ControlTotals) Equal(other *ControlTotals) bool {
	if p == nil || other == nil {
		return p == other
	}
	return p.Fault == other.Fault && maps.EqualFunc(p.Figures, other.Figures, decimal.Decimal.Equal)
}

// SeenFile is the content that a file had under a stamp.
type SeenFile struct {
	Name, Stamp, SHA256 string
	Size                int64
}

// SeenFiles has a feed's files by name.
func (s *Store) SeenFiles(ctx context.Context, feed string) (map[string]SeenFile, error) {
	rows, _ := s.pool.Query(ctx, `SELECT name, stamp, sha256, size FROM sightings WHERE feed = $1`, feed)
	return collectBy(rows, func(seen SeenFile) string { return seen.Name })
}

// SaveSeenFiles records some files, and forgets those that are gone.
func (s *Store) SaveSeenFiles(ctx context.Context, feed string, seen []SeenFile, gone []string) error {
	var statements pgx.Batch
	statements.Queue(`DELETE FROM sightings WHERE feed = $1 AND name = ANY($2)`, feed, gone)
	for _, file := range seen {
		statements.Queue(`INSERT INTO sightings VALUES ($1, $2, $3, $4, $5) ON CONFLICT (feed, name) DO UPDATE SET stamp = $3, sha256 = $4, size = $5`,
			feed, file.Name, file.Stamp, file.SHA256, file.Size)
	}
	return s.pool.SendBatch(ctx, &statements).Close()
}

// Parts lists, oldest first, what a growing file may start with: the newest so many entries under its name, and as many under any.
func (s *Store) Parts(ctx context.Context, feed, name string, count int) ([]*File, error) {
	const newest = ` AND f.feed = $1 AND b.kind = 'load' AND f.status IN ('published', 'held', 'undone', 'discarded') ORDER BY f.batch DESC LIMIT $3)`
	rows, _ := s.pool.Query(ctx, `(`+selectFiles+`WHERE f.name = $2`+newest+` UNION (`+selectFiles+`WHERE true`+newest+` ORDER BY attempt, number`, feed, name, count)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[File])
}
