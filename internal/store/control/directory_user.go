package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// NoPassword is the Password of a user whom a directory vouches for. It is no hash, so nothing matches it.
const NoPassword = "!"

// UserBySubject gives nil for somebody who has never logged in. A user who was removed is Disabled.
func (s *Store) UserBySubject(ctx context.Context, source, subject string) (*User, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+userColumns+` FROM users WHERE source = $1 AND subject = $2`, source, storable(subject))
	users, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[User])
	if len(users) == 0 {
		return nil, err
	}
	return users[0], err
}

// ActiveUsers lists those of a source on whom a session, a token or a pending request rests.
func (s *Store) ActiveUsers(ctx context.Context, source string) ([]*User, error) {
	rows, _ := s.pool.Query(ctx, selectUsers+`WHERE source = $1 AND NOT disabled AND (
		name IN (SELECT owner FROM sessions WHERE expires_at > now())
		OR name IN (SELECT unnest(makers || owner) FROM tokens WHERE revoked_at IS NULL AND expires_at > now())
		OR name IN (SELECT requested_by FROM approvals WHERE `+isPending+`)) ORDER BY confirmed_until`, source)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[User])
}

// ConfirmUser stores the rights that a user's groups give, and until when they hold. It revokes the tokens that are stopped
// afterwards, and ends the sessions of a user without a role. It leaves alone what an admin has decided.
func (s *Store) ConfirmUser(ctx context.Context, name string, rights Rights, until time.Time, stopped func(*Token) bool) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `WITH ended AS (DELETE FROM sessions WHERE owner = $1 AND $4)
			UPDATE users SET rights = $2, confirmed_until = $3 WHERE name = $1 AND password != ''`, name, rights, until, len(rights.Roles) == 0)
		if err != nil {
			return err
		}
		return revokeTokensOf(ctx, tx, name, stopped)
	})
}

// SuspendUser ends a user's sessions, and stops the tokens until the next login.
func (s *Store) SuspendUser(ctx context.Context, name string) error {
	_, err := s.pool.Exec(ctx, `WITH ended AS (DELETE FROM sessions WHERE owner = $1)
		UPDATE users SET confirmed_until = now(), refresh_token = '' WHERE name = $1`, name)
	return err
}

// LapseUser stops a user's sessions and tokens until the next ConfirmUser, and ends none of them.
func (s *Store) LapseUser(ctx context.Context, name string) error {
	_, err := s.pool.Exec(ctx, `UPDATE users SET confirmed_until = $2 WHERE name = $1`, name, time.Now())
	return err
}

// SetRefreshToken keeps what an OIDC provider has given for asking again.
func (s *Store) SetRefreshToken(ctx context.Context, name, token string) error {
	_, err := s.pool.Exec(ctx, `UPDATE users SET refresh_token = $2 WHERE name = $1`, name, token)
	return err
}
