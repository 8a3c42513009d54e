package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// AuditEntry says who did, exported or looked at what.
type AuditEntry struct {
	ID      int64     `json:"id"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`
	Address string    `json:"address" doc:"The client's, or \"command line\"."`
	Action  string    `json:"action"`
	Subject string    `json:"subject"`
	Detail  string    `json:"detail"`
	// TokenUsers is filled in by the store.
	TokenUsers []string `json:"token_users" doc:"If the actor is a token, its owner and its makers."`
}

// Audit adds to the trail, which PostgreSQL lets nobody change.
func (s *Store) Audit(ctx context.Context, e AuditEntry) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO audit (actor, address, action, subject, detail, token_users)
		VALUES (left($1, 200), $2, $3, left($4, 500), left($5, 10000), `+tokenUsers("$1")+`)`,
		storable(e.Actor), e.Address, e.Action, storable(e.Subject), storable(e.Detail))
	return err
}

// AuditFilter narrows the trail. A zero field does not narrow it.
type AuditFilter struct {
	Actor, Action string
	From, To      time.Time
	Before        int64
	Last          int
}

// AuditTrail lists entries, newest first. An action also keeps those that begin with it, and a user those of the user's tokens.
func (s *Store) AuditTrail(ctx context.Context, f AuditFilter) ([]AuditEntry, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, at, actor, address, action, subject, detail, token_users FROM audit
		WHERE ($1 IN ('', actor) OR $1 = ANY(token_users)) AND starts_with(action, $2) AND at >= $3 AND ($4 OR at < $5) AND id < coalesce(nullif($6::bigint, 0), 9e18::bigint)
		ORDER BY id DESC LIMIT nullif($7, 0)`, storable(f.Actor), storable(f.Action), f.From, f.To.IsZero(), f.To, f.Before, f.Last)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[AuditEntry])
}
