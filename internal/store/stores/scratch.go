package stores

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// The purposes of scratch databases: a KPI's or a model's examples, and the proof of a backup, for which those need not wait.
const trialScratch, ProofScratch = "trial", "proof"

// WithScratch gives work empty databases for p on the same servers, and drops them afterwards. Their
// name is one that no project can have. Callers take turns, and each clears up after a killed one.
func (s *Stores) WithScratch(ctx context.Context, p *project.Project, work func(*Stores) error) error {
	return s.WithScratchFor(ctx, trialScratch, p, work)
}

func (s *Stores) scratchName(purpose string) string {
	return fmt.Sprintf("_%s_%.6x", purpose, sha256.Sum256([]byte(s.Warehouse.Published)))
}

// DropScratch drops what a killed caller of WithScratchFor has left.
func (s *Stores) DropScratch(ctx context.Context, purpose string) error {
	name := s.scratchName(purpose)
	return s.Control.WithScratchSchema(ctx, name, func() error { return s.dropDatabases(ctx, name) })
}

// WithScratchFor is WithScratch with databases of its own for each purpose.
func (s *Stores) WithScratchFor(ctx context.Context, purpose string, p *project.Project, work func(*Stores) error) error {
	p.Name = s.scratchName(purpose)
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

// dropDatabases names only those that exist, since an account may lack the right to drop them.
func (s *Stores) dropDatabases(ctx context.Context, name string) error {
	d := warehouse.DatabasesOf(name)
	existing, err := s.Warehouse.Strings(ctx, fmt.Sprintf("SELECT name FROM system.databases WHERE name IN (%s) ORDER BY name",
		warehouse.List([]string{d.Published, d.ODS, d.STG, d.DW}, warehouse.Text)))
	for _, database := range existing {
		err = errors.Join(err, s.Warehouse.Exec(ctx, "DROP DATABASE IF EXISTS "+warehouse.Name(database)+" SYNC"))
	}
	return err
}
