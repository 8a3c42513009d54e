package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// AlertNotice is what one destination of a KPI's alert was last told of one group.
type AlertNotice struct {
	Key    string
	Group  []string
	Firing bool
	// Period is the start of the last one that raised the alert or, once that is over, of the one that ended it.
	Period time.Time
}

// AlertNotices lists those of an audience, which names an alert and a destination.
func (s *Store) AlertNotices(ctx context.Context, audience string) ([]AlertNotice, error) {
	rows, _ := s.pool.Query(ctx, `SELECT key, group_values, firing, period FROM alert_notices WHERE audience = $1 ORDER BY key`, audience)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[AlertNotice])
}

// SaveAlertNotices keeps the last of each group, also when the context has ended, since they were sent.
func (s *Store) SaveAlertNotices(ctx context.Context, audience string, notices []AlertNotice) error {
	var batch pgx.Batch
	for _, n := range notices {
		group := make([]string, len(n.Group))
		for i, value := range n.Group {
			group[i] = storable(value)
		}
		batch.Queue(`INSERT INTO alert_notices VALUES ($1, $2, $3, $4, $5) ON CONFLICT (audience, key) DO UPDATE SET firing = $4, period = $5`,
			audience, n.Key, group, n.Firing, n.Period)
	}
	return s.pool.SendBatch(context.WithoutCancel(ctx), &batch).Close()
}
