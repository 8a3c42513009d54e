package stores

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// WithScratch gives work empty databases for p on the same servers, and drops them afterwards. Their
// name is one that no project can have. Callers take turns, and each clears up after a killed one.
func (s *Stores) WithScratch(ctx context.Context, p *project.Project, work func(*Stores) error) error {
	p.Name = fmt.Sprintf("_trial_%.6x", sha256.Sum256([]byte(s.Warehouse.Published)))
	return s.Control.WithScratchSchema(ctx, p.Name, func() error {
		if err := s.dropDatabases(ctx, p.Name); err != nil {
			return err
		}
		scratch, err := Open(ctx, p, Addresses{ClickHouse: s.at.ClickHouse, Postgres: s.at.Postgres}, func(string) {})
		if err == nil {
			err = work(scratch)
			scratch.Close()
		}
		return errors.Join(err, s.dropDatabases(context.WithoutCancel(ctx), p.Name))
	})
}

func (s *Stores) dropDatabases(ctx context.Context, name string) error {
	var statements []string
	d := warehouse.DatabasesOf(name)
	for _, database := range []string{d.Published, d.ODS, d.STG, d.DW} {
		statements = append(statements, "DROP DATABASE IF EXISTS "+warehouse.Name(database)+" SYNC")
	}
	return s.Warehouse.Exec(ctx, statements...)
}
