// Package control is the PostgreSQL store: the ledger, the file register, each feed's state, jobs, users and the audit trail.
package control

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/singleflight"

	"github.com/decant-etl/decant/internal/base/message"
)

// Store is one project's schema.
type Store struct {
	Schema string
	pool   *pgxpool.Pool
	// lockPool has the connections that hold locks. It has no bound, since a lock may be held for long.
	lockPool *pgxpool.Pool
	reads    singleflight.Group
	queues   lockQueues
}

func schemaOf(project string) string { return "decant_" + project }

// Open makes a store for a project. It connects at the first statement.
func Open(ctx context.Context, url, project string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, message.Error("store.postgres_url_invalid") // err may quote the password
	}
	s := &Store{Schema: schemaOf(project), queues: lockQueues{turns: map[string]chan struct{}{}}}
	config.ConnConfig.RuntimeParams["search_path"] = pgx.Identifier{s.Schema}.Sanitize()
	config.ConnConfig.RuntimeParams["synchronous_commit"] = "on"
	config.ConnConfig.RuntimeParams["application_name"] = "decant"
	forLocks := config.Copy()
	forLocks.MaxConns, forLocks.MinConns, forLocks.MinIdleConns = math.MaxInt32, 0, 0
	forLocks.MaxConnIdleTime, forLocks.HealthCheckPeriod = lockConnIdle, lockConnIdle
	if s.pool, err = pgxpool.NewWithConfig(ctx, config); err == nil {
		s.lockPool, err = pgxpool.NewWithConfig(ctx, forLocks)
	}
	return s, err
}

// Close closes the pools. A lock that is still held keeps its connection until it is given up.
func (s *Store) Close() {
	s.pool.Close()
	go s.lockPool.Close()
}

// Handle opens a database/sql handle on the schema.
func (s *Store) Handle() *sql.DB { return stdlib.OpenDB(*s.pool.Config().ConnConfig) }

// SchemaVersion is the last migration that is complete, or 0.
func (s *Store) SchemaVersion(ctx context.Context) (uint, error) {
	const undefinedTable = "42P01"
	var version uint
	err := s.pool.QueryRow(ctx, `SELECT coalesce(max(version - dirty::int), 0) FROM schema_migrations`).Scan(&version)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return 0, nil
	}
	return version, err
}

// IsDenied tells whether PostgreSQL has refused a statement for the account's privileges.
func IsDenied(err error) bool {
	const insufficientPrivilege = "42501"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == insufficientPrivilege
}

// Migrating runs work while no other process migrates this project. The schema exists by then.
func (s *Store) Migrating(ctx context.Context, work func() error) error {
	conn, err := s.lock(ctx, "", func() {})
	if err != nil {
		return err
	}
	defer conn.unlock(ctx)
	if _, err := conn.Exec(ctx, "CREATE SCHEMA IF NOT EXISTS "+pgx.Identifier{s.Schema}.Sanitize()); err != nil {
		return err
	}
	return work()
}

// Secret is the project's 16-byte key for keyed hashes.
func (s *Store) Secret(ctx context.Context) ([16]byte, error) {
	var key []byte
	if err := s.pool.QueryRow(ctx, `SELECT key FROM secret`).Scan(&key); err != nil {
		return [16]byte{}, message.Error("store.project_key_unreadable", "cause", err)
	}
	return [16]byte(key), nil
}

// Describe names the server, and says whether it makes commits durable.
func (s *Store) Describe(ctx context.Context) (version string, durable bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT current_setting('server_version'), current_setting('fsync') = 'on'`).Scan(&version, &durable)
	return version, durable, err
}

// collectBy reads rows into structs by position, and files each under its key.
func collectBy[T ArchiveFile | FeedState | JobSchedule | SeenFile](rows pgx.Rows, key func(T) string) (map[string]T, error) {
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[T])
	byKey := make(map[string]T, len(all))
	for _, item := range all {
		byKey[key(item)] = item
	}
	return byKey, err
}

// storable repairs text that PostgreSQL would refuse, as an error that quotes a file's name may be.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", "?")
}
