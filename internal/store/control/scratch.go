package control

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// WithScratchSchema runs work while no other process has this scratch project, and drops its schema before and after.
func (s *Store) WithScratchSchema(ctx context.Context, scratch string, work func() error) error {
	conn, err := s.lock(ctx, scratch, func() {})
	if err != nil {
		return err
	}
	defer conn.unlock(ctx)
	drop := func() error {
		_, err := conn.Exec(context.WithoutCancel(ctx), "DROP SCHEMA IF EXISTS "+pgx.Identifier{schemaOf(scratch)}.Sanitize()+" CASCADE")
		return err
	}
	if err := drop(); err != nil {
		return err
	}
	return errors.Join(work(), drop())
}
