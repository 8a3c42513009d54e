package control

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// Trying runs work while no other process runs a trial of this project, and drops the schema of
// the trial's own project before and after.
func (s *Store) Trying(ctx context.Context, trial string, work func() error) error {
	conn, err := s.lock(ctx, trial, func() {})
	if err != nil {
		return err
	}
	defer conn.unlock(ctx)
	drop := func() error {
		_, err := conn.Exec(context.WithoutCancel(ctx), "DROP SCHEMA IF EXISTS "+pgx.Identifier{schemaOf(trial)}.Sanitize()+" CASCADE")
		return err
	}
	if err := drop(); err != nil {
		return err
	}
	return errors.Join(work(), drop())
}
