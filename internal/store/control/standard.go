package control

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// StandardVersion is one that head office has published.
type StandardVersion struct {
	Number      int       `json:"version"`
	Digest      string    `json:"digest" doc:"Identifies its files."`
	Note        string    `json:"note"`
	Actor       string    `json:"actor"`
	PublishedAt time.Time `json:"published_at"`
	Changed     []string  `json:"changed" nullable:"false" doc:"The files that were added, changed or removed since the version before."`
}

// AddStandardVersion fails for a number that is taken.
func (s *Store) AddStandardVersion(ctx context.Context, v *StandardVersion, files map[string][]byte) error {
	return s.pool.QueryRow(ctx, `INSERT INTO standard_versions (number, digest, note, actor, changed, files) VALUES ($1, $2, $3, $4, $5, $6) RETURNING published_at`,
		v.Number, v.Digest, storable(v.Note), v.Actor, v.Changed, files).Scan(&v.PublishedAt)
}

// StandardVersions lists them, newest first.
func (s *Store) StandardVersions(ctx context.Context) ([]StandardVersion, error) {
	rows, _ := s.pool.Query(ctx, `SELECT number, digest, note, actor, published_at, changed FROM standard_versions ORDER BY number DESC`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[StandardVersion])
}

// StandardFiles gives a version's, or for 0 the newest one's. The number that it returns is 0 if there is no such version.
func (s *Store) StandardFiles(ctx context.Context, number int) (found int, files map[string][]byte, err error) {
	err = s.pool.QueryRow(ctx, `SELECT number, files FROM standard_versions WHERE $1::bigint IN (0, number) ORDER BY number DESC LIMIT 1`, number).Scan(&found, &files)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, nil, nil
	}
	return found, files, err
}

// BranchInventory is what a branch has told head office of its definitions.
type BranchInventory struct {
	Branch    string
	MadeAt    time.Time
	Inventory json.RawMessage
}

// SaveBranchInventory keeps a later one that it has, unless the branch's clock was ahead for that.
func (s *Store) SaveBranchInventory(ctx context.Context, i BranchInventory, figures map[string]string) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO branch_inventories AS old VALUES ($1, $2, $3, coalesce($4::jsonb, '{}'))
		ON CONFLICT (branch) DO UPDATE SET made_at = $2, inventory = $3, figures = excluded.figures WHERE old.made_at < $2 OR old.made_at > now()`,
		i.Branch, i.MadeAt, i.Inventory, figures)
	return err
}

// BranchInventories lists each branch's last.
func (s *Store) BranchInventories(ctx context.Context) ([]BranchInventory, error) {
	rows, _ := s.pool.Query(ctx, `SELECT branch, made_at, inventory FROM branch_inventories`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[BranchInventory])
}

// BranchFigures has, by the name of a model or a measure, the digest of each branch that defines it. It leaves out those on which all agree.
func (s *Store) BranchFigures(ctx context.Context) (map[string]map[string]string, error) {
	rows, _ := s.pool.Query(ctx, `SELECT key, jsonb_object_agg(branch, value) FROM branch_inventories, jsonb_each_text(figures) GROUP BY key HAVING min(value) != max(value)`)
	figures := map[string]map[string]string{}
	var name string
	var digests map[string]string
	_, err := pgx.ForEachRow(rows, []any{&name, &digests}, func() error {
		figures[name], digests = digests, nil
		return nil
	})
	return figures, err
}
