package control

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// Rights are what a user or a token may do, and to which rows.
type Rights struct {
	Roles  []string            `json:"roles" doc:"analyst, regulator, sender, operator or admin"`
	Feeds  []string            `json:"feeds,omitempty" doc:"The only feeds and dictionaries that are allowed. Empty for all."`
	Scope  map[string][]string `json:"scope,omitempty" doc:"The only values that are allowed, by column."`
	Unmask bool                `json:"unmask,omitempty" doc:"May see a reject's masked values in clear."`
}

// User is a person who logs in to the console.
type User struct {
	Name string
	// Password is an argon2id hash.
	Password  string
	Rights    Rights
	Disabled  bool
	CreatedBy string
	CreatedAt time.Time
	// Source is ldap or oidc, and Subject is who the user is there. These and the rest are empty for a local user.
	Source, Subject string
	// ConfirmedUntil ends the user's access, unless the source confirms the user again.
	ConfirmedUntil *time.Time
	RefreshToken   string
}

const userColumns = `name, password, rights, disabled, created_by, created_at, source, subject, confirmed_until, refresh_token`

// selectUsers leaves out those who were removed, of whom only the name is kept.
const selectUsers = `SELECT ` + userColumns + ` FROM (SELECT * FROM users WHERE password != '') AS users `

// Users lists them by name.
func (s *Store) Users(ctx context.Context) ([]*User, error) {
	rows, _ := s.pool.Query(ctx, selectUsers+`ORDER BY name`)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[User])
}

// User gives nil for an unknown name.
func (s *Store) User(ctx context.Context, name string) (*User, error) {
	return s.oneUser(ctx, `WHERE name = $1`, storable(name))
}

// UserLike is User for a name in any case or width. An earlier release let Bob and bob be two users, and each of those goes only by the exact name.
func (s *Store) UserLike(ctx context.Context, name string) (*User, error) {
	rows, _ := s.pool.Query(ctx, `SELECT name FROM users`)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, err
	}
	if like := slices.DeleteFunc(names, func(other string) bool { return Folded(other) != Folded(name) }); len(like) == 1 {
		name = like[0]
	}
	return s.User(ctx, name)
}

// RemoveUser ends a user's logins and tokens, and forgets all but the name, which stays theirs in the audit trail.
func (s *Store) RemoveUser(ctx context.Context, name string) error {
	return s.UpdateUser(ctx, &User{Name: name, Disabled: true}, func(*Token) bool { return true })
}

// SessionUser gives nil unless the session lasts and its user is not disabled. The caller must look at ConfirmedUntil.
func (s *Store) SessionUser(ctx context.Context, hash string) (*User, error) {
	return s.oneUser(ctx, `WHERE NOT disabled AND name = (SELECT owner FROM sessions WHERE hash = $1 AND expires_at > now())`, hash)
}

func (s *Store) oneUser(ctx context.Context, where, value string) (*User, error) {
	rows, _ := s.pool.Query(ctx, selectUsers+where, value)
	user, err := pgx.CollectExactlyOneRow(rows, pgx.RowToAddrOfStructByPos[User])
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return user, err
}

// AddUser refuses a name that is taken, in any case or width.
func (s *Store) AddUser(ctx context.Context, u *User) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		taken, err := nameLike(ctx, tx, "users", u.Name)
		if err != nil {
			return err
		} else if taken != "" {
			var removed bool
			if err := tx.QueryRow(ctx, `SELECT password = '' FROM users WHERE name = $1`, taken).Scan(&removed); err != nil || removed {
				return cmp.Or(err, project.Usage("access.user_removed", "name", taken))
			}
			return project.Usage("access.user_exists", "name", taken)
		}
		return tx.QueryRow(ctx, `INSERT INTO users (name, password, rights, disabled, created_by, source, subject, confirmed_until)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING created_at`,
			u.Name, u.Password, u.Rights, u.Disabled, u.CreatedBy, u.Source, storable(u.Subject), u.ConfirmedUntil).Scan(&u.CreatedAt)
	})
}

// UpdateUser also ends the user's sessions and tokens, if the password is new or the user is disabled.
// Otherwise it revokes the tokens that are stopped before the change or after it, so that none comes back.
func (s *Store) UpdateUser(ctx context.Context, u *User, stopped func(*Token) bool) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		var shutOut bool
		if err := tx.QueryRow(ctx, `SELECT $3 OR password != $2 FROM users WHERE name = $1 FOR UPDATE`, u.Name, u.Password, u.Disabled).Scan(&shutOut); err != nil {
			return err
		}
		if err := revokeTokensOf(ctx, tx, u.Name, func(t *Token) bool { return shutOut || stopped(t) }); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `WITH ended AS (DELETE FROM sessions WHERE owner = $1 AND $5)
			UPDATE users SET password = $2, rights = $3, disabled = $4, refresh_token = CASE WHEN $5 THEN '' ELSE refresh_token END WHERE name = $1`, u.Name, u.Password, u.Rights, u.Disabled, shutOut)
		if err != nil {
			return err
		}
		return revokeTokensOf(ctx, tx, u.Name, stopped)
	})
}

// AddSession also forgets those that have expired.
func (s *Store) AddSession(ctx context.Context, hash, user string, until time.Time) error {
	_, err := s.pool.Exec(ctx, `WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
		INSERT INTO sessions (hash, owner, expires_at) VALUES ($1, $2, $3)`, hash, user, until)
	return err
}

// EndSession logs out.
func (s *Store) EndSession(ctx context.Context, hash string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM sessions WHERE hash = $1`, hash)
	return err
}
