package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	migrateclickhouse "github.com/golang-migrate/migrate/v4/database/clickhouse"
	migratepostgres "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/migrations"
)

// migrate brings both schemas up to date, and refuses one that a newer Decant wrote.
func (s *Stores) migrate(ctx context.Context) error {
	server := s.Warehouse.Handle("")
	defer func() { _ = server.Close() }()
	if current, err := s.current(ctx, server); err != nil || current {
		return err
	}
	return s.Control.Migrating(ctx, func() error {
		if current, err := s.current(ctx, server); err != nil || current {
			return err
		}
		postgres, err := migratepostgres.WithInstance(s.Control.Handle(), &migratepostgres.Config{SchemaName: s.Control.Schema})
		if err == nil {
			err = migrateUp("postgres", postgres)
		}
		if err != nil {
			return fmt.Errorf("migrate PostgreSQL: %w", err)
		}
		if err := s.migrateClickHouse(ctx, server); err != nil {
			return fmt.Errorf("migrate ClickHouse: %w", err)
		}
		return nil
	})
}

func (s *Stores) migrateClickHouse(ctx context.Context, server *sql.DB) error {
	w := s.Warehouse
	for _, name := range []string{w.Published, w.STG, w.DW, w.ODS} {
		if _, err := server.ExecContext(ctx, "CREATE DATABASE IF NOT EXISTS "+warehouse.Name(name)); err != nil {
			return err
		}
	}
	if err := w.CheckExchange(ctx); err != nil {
		return err
	}
	driver, err := migrateclickhouse.WithInstance(w.Handle(w.ODS), &migrateclickhouse.Config{DatabaseName: w.ODS, MigrationsTableEngine: "MergeTree"})
	if err != nil {
		return err
	}
	if err := w.RequireRoom(ctx); err != nil {
		return errors.Join(err, driver.Close())
	}
	return migrateUp("clickhouse", driver)
}

func migrateUp(folder string, driver database.Driver) error {
	defer func() { _ = driver.Close() }()
	source, err := iofs.New(migrations.Files, folder)
	if err != nil {
		return err
	}
	migrator, err := migrate.NewWithInstance("iofs", source, folder, driver)
	if err != nil {
		return err
	}
	// An interrupted migration is run again; every file allows that.
	if version, dirty, _ := migrator.Version(); dirty {
		before := int(version) - 1
		if before == 0 {
			before = database.NilVersion
		}
		if err := migrator.Force(before); err != nil {
			return err
		}
	}
	if err := migrator.Up(); !errors.Is(err, migrate.ErrNoChange) {
		return err
	}
	return nil
}

// current tells whether both schemas are this build's.
func (s *Stores) current(ctx context.Context, server *sql.DB) (bool, error) {
	postgres, err := s.Control.SchemaVersion(ctx)
	if err != nil {
		return false, fmt.Errorf("PostgreSQL: %w", err)
	}
	clickhouse, err := clickhouseVersion(ctx, server, s.Warehouse.ODS)
	if err != nil {
		return false, fmt.Errorf("ClickHouse: %w", err)
	}
	current := true
	for folder, stored := range map[string]uint{"postgres": postgres, "clickhouse": clickhouse} {
		known := migrations.Format(folder)
		if stored > known {
			return false, message.Error("store.too_new", "store", folder, "stored", stored, "known", known)
		}
		current = current && stored == known
	}
	return current, nil
}

func clickhouseVersion(ctx context.Context, server *sql.DB, ods string) (uint, error) {
	const unknownTable, unknownDatabase = 60, 81
	var version int64
	err := server.QueryRowContext(ctx, "SELECT toInt64(greatest(0, argMax(version - dirty, sequence))) FROM "+
		warehouse.Table{Database: ods, Name: "schema_migrations"}.String()).Scan(&version)
	if refusal, ok := errors.AsType[*clickhouse.Exception](err); ok && (refusal.Code == unknownTable || refusal.Code == unknownDatabase) {
		return 0, nil
	}
	return uint(version), err
}
