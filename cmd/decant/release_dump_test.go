package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/store/embedded"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
)

// servedStores are a project's stores as their servers see them. They are written out and back as plain SQL,
// with no migration and no backup code between, so that a later build finds them as an upgrade would.
type servedStores struct {
	t          *testing.T
	schema     string
	databases  []string
	clickhouse *warehouse.Client
}

func storesOf(t *testing.T, project string) servedStores {
	// The engine does not survive a login to a database that is missing, as the project's own may be.
	client, err := warehouse.Open(testenv.Addresses(t).ClickHouse, "system", time.UTC)
	must(t, err)
	own := warehouse.DatabasesOf(project)
	s := servedStores{t, "decant_" + project, []string{own.ODS, own.STG, own.DW, own.Published}, client}
	t.Cleanup(func() {
		s.drop()
		must(t, client.Close())
	})
	return s
}

// dumpNoise is what pg_dump writes for psql, for people, or for its own version alone.
var dumpNoise = regexp.MustCompile(`(?m)^(\\(un)?restrict .*\n|SET transaction_timeout .*\n|--\n-- .*\n--\n)\n*`)

func (s servedStores) dumpPostgres() []byte {
	programs, err := embedded.FindPostgres()
	must(s.t, err)
	server, err := pgx.ParseConfig(testenv.Addresses(s.t).Postgres)
	must(s.t, err)
	socket := strings.Replace(server.Host, "/proc/self/", fmt.Sprintf("/proc/%d/", os.Getpid()), 1)
	dump := exec.CommandContext(s.t.Context(), filepath.Join(programs, "pg_dump"), "--inserts", "--no-owner", "-n", s.schema, "-h", socket, "-U", server.User, server.Database)
	dump.Stderr = s.t.Output()
	text, err := dump.Output()
	must(s.t, err)
	return dumpNoise.ReplaceAll(text, nil)
}

// dumpClickHouse gives one statement a line.
func (s servedStores) dumpClickHouse() []byte {
	var statements, names []string
	for _, database := range s.databases {
		statements, names = append(statements, "CREATE DATABASE "+warehouse.Name(database)), append(names, warehouse.Text(database))
	}
	// A view comes after what it reads.
	tables := fmt.Sprintf(`SELECT database, name, engine, create_table_query FROM system.tables WHERE database IN (%s)
		ORDER BY engine = 'View', startsWith(name, 'kpi_'), database, name`, strings.Join(names, ", "))
	must(s.t, s.clickhouse.Each(s.t.Context(), tables, nil, func(row warehouse.Row) error {
		var table warehouse.Table
		var engine, definition string
		err := row.Scan(&table.Database, &table.Name, &engine, &definition)
		statements = append(statements, definition)
		if err == nil && engine != "View" {
			statements = append(statements, s.inserts(table)...)
		}
		return err
	}))
	return []byte(strings.Join(statements, "\n") + "\n")
}

func (s servedStores) inserts(table warehouse.Table) []string {
	columns, err := s.clickhouse.Strings(s.t.Context(), fmt.Sprintf(
		"SELECT name FROM system.columns WHERE database = %s AND table = %s AND default_kind IN ('', 'DEFAULT') ORDER BY position",
		warehouse.Text(table.Database), warehouse.Text(table.Name)))
	must(s.t, err)
	rows, err := s.clickhouse.Strings(s.t.Context(), fmt.Sprintf("SELECT formatRowNoNewline('Values', %s) FROM %s", warehouse.Names(columns...), table))
	must(s.t, err)
	if rows == nil {
		return nil
	}
	return []string{fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", table, warehouse.Names(columns...), strings.Join(rows, ", "))}
}

func (s servedStores) fill(postgres, clickhouse []byte) {
	s.execPostgres(string(postgres))
	must(s.t, s.clickhouse.Exec(s.t.Context(), strings.Split(strings.TrimSpace(string(clickhouse)), "\n")...))
}

func (s servedStores) drop() {
	s.execPostgres("DROP SCHEMA IF EXISTS " + pgx.Identifier{s.schema}.Sanitize() + " CASCADE")
	for _, database := range s.databases {
		must(s.t, s.clickhouse.Exec(context.WithoutCancel(s.t.Context()), "DROP DATABASE IF EXISTS "+warehouse.Name(database)+" SYNC"))
	}
}

func (s servedStores) execPostgres(statements string) {
	ctx := context.WithoutCancel(s.t.Context())
	conn, err := pgx.Connect(ctx, testenv.Addresses(s.t).Postgres)
	must(s.t, err)
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statements)
	must(s.t, err)
}
