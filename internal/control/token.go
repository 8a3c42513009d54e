package control

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// Token is the right of a program to use the API.
type Token struct {
	ID     int64
	Hash   string
	Name   string
	Rights Rights
	// Owner is empty for a token that is no user's.
	Owner     string
	CreatedBy string
	CreatedAt time.Time
	ExpiresAt time.Time
	RevokedAt *time.Time
	// OwnerRights is nil unless the token has an owner who is not disabled.
	OwnerRights *Rights
}

// AddToken fills in the token's ID.
func (s *Store) AddToken(ctx context.Context, t *Token) error {
	return s.pool.QueryRow(ctx, `INSERT INTO tokens (hash, name, rights, owner, created_by, expires_at) VALUES ($1, $2, $3, $4, $5, $6) RETURNING id, created_at`,
		t.Hash, t.Name, t.Rights, t.Owner, t.CreatedBy, t.ExpiresAt).Scan(&t.ID, &t.CreatedAt)
}

const selectTokens = `SELECT id, hash, name, rights, owner, created_by, created_at, expires_at, revoked_at,
	(SELECT u.rights FROM users u WHERE u.name = owner AND NOT disabled) FROM tokens `

// Tokens lists the token with this hash or, without one, all.
func (s *Store) Tokens(ctx context.Context, hash string) ([]*Token, error) {
	query := selectTokens + `WHERE hash = $1`
	if hash == "" {
		query = selectTokens + `WHERE hash != $1 ORDER BY id`
	}
	return shared(ctx, &s.reads, "tokens "+hash, func(ctx context.Context) ([]*Token, error) {
		rows, _ := s.pool.Query(ctx, query, hash)
		return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Token])
	})
}

// RevokeToken ends a token at once.
func (s *Store) RevokeToken(ctx context.Context, id int64) error {
	result, err := s.pool.Exec(ctx, `UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1`, id)
	if err == nil && result.RowsAffected() == 0 {
		return project.UsageError(fmt.Sprintf("there is no token %d; `decant token list` shows them", id))
	}
	return err
}
