package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

func init() { benchmarks["check"] = benchCheck }

// benchCheck compares a PostgreSQL database of many tables, of 20 columns and a foreign key each, with its standard.
func benchCheck(ctx context.Context, b *bench) error {
	source, err := servers.Postgres(ctx)
	if err != nil {
		return err
	}
	defer source.Stop()
	tables, columns := b.rows(1300), ""
	for i := range 6 {
		columns += fmt.Sprintf(", name_%d varchar(40), amount_%[1]d numeric(12,2), day_%[1]d date", i)
	}
	for i := 0; i < tables && err == nil; i++ {
		_, err = source.DB.ExecContext(ctx, fmt.Sprintf("CREATE TABLE t%d (id bigint PRIMARY KEY, parent bigint REFERENCES t%d%s)", i, i/2, columns))
	}
	if err != nil {
		return err
	}
	s, err := b.newSite(ctx, map[string]string{
		"decant.yaml": fmt.Sprintf("name: bench\nconnections: {core: {url: 'postgres://decant@127.0.0.1:%d/postgres?sslmode=disable'}}", source.Port),
	})
	if err != nil {
		return err
	}
	defer s.close()
	if _, err := s.decant(ctx, "check", "model", "--capture", "core"); err != nil {
		return err
	}
	var seconds []float64
	for range b.rounds {
		used, err := s.decant(ctx, "check")
		var results []struct{ Status string }
		if err = errors.Join(err, json.Unmarshal(used.stdout, &results)); err != nil || results[0].Status != "passed" {
			return fmt.Errorf("the check gave %s: %w", used.stdout, err)
		}
		seconds = append(seconds, used.seconds)
	}
	b.atMost(fmt.Sprintf("comparing %d tables", tables), seconds, "s", 10)
	if _, err := source.DB.ExecContext(ctx, fmt.Sprintf("ALTER TABLE t%d ALTER name_5 TYPE varchar(41)", tables-1)); err != nil {
		return err
	} else if _, err := s.decant(ctx, "check"); err == nil {
		return errors.New("the check has missed a longer column")
	}
	return nil
}
