package control

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/migrations"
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
	// RevokedAt is also set once one of its ancestors is revoked.
	RevokedAt *time.Time
	// Makers are the users who made it through the console or the API, themselves or by a token of theirs.
	Makers []string
	// Ancestors are the token that made it, the one that made that, and so on.
	Ancestors []int64
	// UserRights has the rights of its owner and its makers, less those who are disabled.
	UserRights map[string]Rights
	// ConfirmedUntil is the earliest of theirs, and nil if they are all local.
	ConfirmedUntil *time.Time
	// NeedsLogin is set if one of them has lapsed whom only a new login can confirm.
	NeedsLogin bool
}

// AddToken fills in the token's ID. It refuses a name that any token has had, since the audit trail goes by names.
func (s *Store) AddToken(ctx context.Context, t *Token) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		taken, err := nameLike(ctx, tx, "tokens", t.Name)
		if err != nil {
			return err
		} else if taken != "" {
			return project.InParameter("name", project.Usage("access.token_name_used", "name", taken))
		}
		return tx.QueryRow(ctx, `INSERT INTO tokens (hash, name, rights, owner, created_by, expires_at, makers, ancestors)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id, created_at`,
			t.Hash, t.Name, t.Rights, t.Owner, t.CreatedBy, t.ExpiresAt, append([]string{}, t.Makers...), append([]int64{}, t.Ancestors...)).Scan(&t.ID, &t.CreatedAt)
	})
}

const selectTokens = `SELECT id, hash, name, rights, owner, created_by, created_at, expires_at,
	(SELECT min(a.revoked_at) FROM tokens a WHERE a.id = ANY(tokens.ancestors || tokens.id::bigint)), makers, ancestors,
	(SELECT jsonb_object_agg(u.name, u.rights) FROM users u WHERE u.name = ANY(makers || owner) AND NOT disabled),
	(SELECT min(u.confirmed_until) FROM users u WHERE u.name = ANY(makers || owner)),
	EXISTS (SELECT FROM users u WHERE u.name = ANY(makers || owner) AND source = 'oidc' AND refresh_token = '' AND confirmed_until <= now()) FROM tokens `

// tokenMakersFormat is the first in which tokens have makers, and names of their own.
const tokenMakersFormat = 12

// migrateTokens brings the tokens of an older backup to that format.
func migrateTokens(ctx context.Context, tx pgx.Tx) error {
	statements, err := migrations.Files.ReadFile(fmt.Sprintf("postgres/%04d_token_makers.up.sql", tokenMakersFormat))
	if err == nil {
		_, err = tx.Exec(ctx, string(statements))
	}
	return err
}

// revokeTokensOf revokes those of the tokens that a user owns or has made which ends picks.
func revokeTokensOf(ctx context.Context, tx pgx.Tx, user string, ends func(*Token) bool) error {
	rows, _ := tx.Query(ctx, selectTokens+`WHERE revoked_at IS NULL AND $1 = ANY(makers || owner)`, user)
	tokens, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Token])
	if err != nil {
		return err
	}
	var ids []int64
	for _, t := range tokens {
		if ends(t) {
			ids = append(ids, t.ID)
		}
	}
	_, err = tx.Exec(ctx, `UPDATE tokens SET revoked_at = now() WHERE id = ANY($1)`, ids)
	return err
}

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

// RevokeToken ends a token at once, and with it all that it has made.
func (s *Store) RevokeToken(ctx context.Context, id int64) error {
	result, err := s.pool.Exec(ctx, `UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1`, id)
	if err == nil && result.RowsAffected() == 0 {
		return project.Usage("access.token_not_found", "token", id)
	}
	return err
}
