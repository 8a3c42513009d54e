package control

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// SentRejects says how far a recipient has been sent an organisation's rejects.
type SentRejects struct {
	Organisation, Recipient string
	// Through is the last attempt whose rejects it has.
	Through uint32
	// RemindedOn is the day of its last reminder, as 2024-03-05, or empty.
	RemindedOn string
}

// SentRejects lists those of a feed that were split by a column.
func (s *Store) SentRejects(ctx context.Context, feed, splitBy string) ([]SentRejects, error) {
	rows, _ := s.pool.Query(ctx, `SELECT organisation, recipient, through, reminded_on FROM sent_rejects WHERE feed = $1 AND split_by = $2`, feed, splitBy)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[SentRejects])
}

// SaveSentRejects records a workbook that has gone out.
func (s *Store) SaveSentRejects(ctx context.Context, feed, splitBy string, sent SentRejects) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO sent_rejects VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (feed, split_by, organisation, recipient) DO UPDATE SET through = $5, reminded_on = $6`,
		feed, splitBy, sent.Organisation, sent.Recipient, int64(sent.Through), sent.RemindedOn)
	return err
}
