package control

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// MaskKey is the key of `mask: hash`: the one in use, or until there is one, the one in a branch's token.
// Without either it is the project's own, and not pinned.
func (s *Store) MaskKey(ctx context.Context, p *project.Project) (key project.MaskKey, pinned bool, err error) {
	var stored []byte
	if err := s.pool.QueryRow(ctx, `SELECT key FROM mask_key`).Scan(&stored); err == nil {
		return project.MaskKey(stored), true, nil
	} else if !errors.Is(err, pgx.ErrNoRows) {
		return key, false, message.Error("store.mask_key_unreadable", "cause", err)
	}
	secret, err := s.Secret(ctx)
	if err != nil {
		return key, false, err
	}
	rows, _ := s.pool.Query(ctx, selectFeeds+`WHERE shape @> '{"fields": [{"mask": {"kind": "hash"}}]}'`)
	states, err := pgx.CollectRows(rows, pgx.RowToStructByPos[FeedState])
	for _, state := range states {
		// Up to format 10, also in a backup of then, hashes were made under the secret with two bits turned.
		if state.Snapshot.Mark > 0 && len(state.Snapshot.Received) == 0 {
			secret[0] ^= 3
			return secret, true, nil
		}
	}
	if theirs, missing := p.HeadOfficeMaskKey(); missing == nil {
		return theirs, true, err
	}
	// It goes to the branches, so it must not give the secret away.
	sum := sha256.Sum256(append([]byte("mask: hash "), secret[:]...))
	return project.MaskKey(sum[:len(key)]), false, err
}

// UseMaskKey fixes the key for good. It fails if another one is fixed.
func (s *Store) UseMaskKey(ctx context.Context, key project.MaskKey) error {
	var same bool
	err := s.pool.QueryRow(ctx, `WITH added AS (INSERT INTO mask_key (key) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET key = mask_key.key RETURNING key)
		SELECT key = $1 FROM added`, key[:]).Scan(&same)
	if err == nil && !same {
		return message.Error("store.mask_key_changed")
	}
	return err
}

// Hashes tells whether the tables, if there are any, have a column with `mask: hash`.
func (s *Schema) Hashes() bool {
	return s != nil && slices.ContainsFunc(s.Fields, func(field project.Field) bool { return field.Mask.Kind == project.MaskHash })
}
