package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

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

// VersionedFiles lists the paths of the files that have had a text.
func (s *Store) VersionedFiles(ctx context.Context) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `SELECT DISTINCT path FROM file_versions WHERE text IS NOT NULL ORDER BY path`)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
