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
}

// Audit adds to the trail, which PostgreSQL lets nobody change.
func (s *Store) Audit(ctx context.Context, e AuditEntry) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO audit (actor, address, action, subject, detail) VALUES (left($1, 200), $2, $3, left($4, 500), left($5, 10000))`,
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

// AuditTrail lists entries, newest first. An action also keeps those that begin with it.
func (s *Store) AuditTrail(ctx context.Context, f AuditFilter) ([]AuditEntry, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, at, actor, address, action, subject, detail FROM audit
		WHERE $1 IN ('', actor) AND starts_with(action, $2) AND at >= $3 AND ($4 OR at < $5) AND id < coalesce(nullif($6::bigint, 0), 9e18::bigint)
		ORDER BY id DESC LIMIT nullif($7, 0)`, storable(f.Actor), storable(f.Action), f.From, f.To.IsZero(), f.To, f.Before, f.Last)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[AuditEntry])
}

// FileVersion is a text that a project file has had.
type FileVersion struct {
	ID    int64     `json:"id"`
	Path  string    `json:"path"`
	Text  *string   `json:"text" doc:"Null where the file was removed."`
	Actor string    `json:"actor" doc:"Empty for a text that was found on disk."`
	At    time.Time `json:"at"`
}

// AddFileVersion does nothing if the file's last version has that text, or if it has neither text nor version.
func (s *Store) AddFileVersion(ctx context.Context, path string, text *string, actor string) error {
	if text != nil {
		text = new(storable(*text))
	}
	_, err := s.pool.Exec(ctx, `INSERT INTO file_versions (path, text, actor) SELECT $1, $2, $3
		WHERE $2::text IS DISTINCT FROM (SELECT text FROM file_versions WHERE path = $1 ORDER BY id DESC LIMIT 1)`, path, text, actor)
	return err
}

// FileVersions lists a file's versions, newest first.
func (s *Store) FileVersions(ctx context.Context, path string) ([]FileVersion, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, path, text, actor, at FROM file_versions WHERE path = $1 ORDER BY id DESC`, path)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[FileVersion])
}
