package main

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

// The kinds of source database, by the schemes of their URLs.
const (
	postgres = "postgres"
	mariadb  = "mysql"
	sqlite   = "sqlite"
)

// ownServer names the variable that points the common tests at one more database: an empty SQL Server or Oracle one.
const ownServer = "DECANT_TEST_SOURCE_URL"

var sourceServers = map[string]func() (*servers.Server, error){
	postgres: sharedServer(func(ctx context.Context) (*servers.Server, error) { return servers.Postgres(ctx) }),
	mariadb:  sharedServer(func(ctx context.Context) (*servers.Server, error) { return servers.MariaDB(ctx) }),
}

// business is an operator whose project has the connection core, to a database of its own that the test writes to.
type business struct {
	*operator
	kind, url string
	db        *sql.DB
}

func newBusiness(t *testing.T, kind string) *business {
	t.Helper()
	b := &business{operator: newOperator(t, nil), kind: kind}
	driver, address := b.provide()
	var err error
	if b.db, err = sql.Open(driver, address); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.db.Close() })
	b.livesIn("UTC")
	return b
}

// provide makes the database, and gives the test's own way to it.
func (b *business) provide() (driver, address string) {
	if b.kind == sqlite {
		b.url = "sqlite:core.db"
		return sqlite, filepath.Join(b.Dir, "core.db") + "?_pragma=journal_mode(wal)&_pragma=synchronous(off)&_pragma=busy_timeout(30000)&_txlock=immediate"
	}
	if sourceServers[b.kind] == nil {
		b.url = os.Getenv(ownServer)
		return b.kind, b.url
	}
	server, err := sourceServers[b.kind]()
	name := "core_" + b.Name
	if err == nil {
		_, err = server.DB.Exec("CREATE DATABASE " + name)
	}
	must(b.t, err)
	if b.kind == mariadb {
		b.url = fmt.Sprintf("mysql://root@127.0.0.1:%d/%s", server.Port, name)
		return mariadb, fmt.Sprintf("root@tcp(127.0.0.1:%d)/%s?time_zone=%%27%%2B00:00%%27&sql_mode=%%27%%27", server.Port, name)
	}
	b.url = fmt.Sprintf("postgres://decant@127.0.0.1:%d/%s?sslmode=disable", server.Port, name)
	return "pgx", b.url
}

func (b *business) livesIn(zone string) {
	b.Write(files{"decant.yaml": fmt.Sprintf("timezone: %s\nconnections:\n  core: {url: %q}\n", zone, b.url)})
}

// onEach runs a test on each of these kinds of database, side by side.
func onEach(t *testing.T, kinds []string, test func(*business)) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(newBusiness(t, kind))
		})
	}
}

// started are the kinds that the tests provide themselves.
var started = []string{postgres, mariadb, sqlite}

// onEvery runs a common test: one that has a single table, sales, and SQL that every database takes.
func onEvery(t *testing.T, test func(*business)) {
	kinds := slices.Clone(started)
	if address, err := url.Parse(os.Getenv(ownServer)); err != nil {
		t.Fatalf("%s is no URL", ownServer)
	} else if address.Scheme != "" {
		kinds = append(kinds, address.Scheme)
	}
	onEach(t, kinds, test)
}

// writes runs statements in the source, each as a transaction of its own.
func (b *business) writes(statements ...string) {
	b.t.Helper()
	for _, statement := range statements {
		if _, err := b.db.Exec(statement); err != nil {
			b.t.Fatalf("%s: %v", statement, err)
		}
	}
}

// begins runs statements in a transaction, which stays open until commit is called.
func (b *business) begins(statements ...string) (commit func()) {
	b.t.Helper()
	tx, err := b.db.BeginTx(b.t.Context(), nil)
	for i := 0; err == nil && i < len(statements); i++ {
		_, err = tx.Exec(statements[i])
	}
	if err != nil {
		b.t.Fatalf("%q: %v", statements, err)
	}
	return func() {
		must(b.t, tx.Commit())
	}
}

// asks gives the one column of a query in the source.
func (b *business) asks(query string) (values []string) {
	b.t.Helper()
	rows, err := b.db.Query(query)
	for err == nil && rows.Next() {
		values = append(values, "")
		err = rows.Scan(&values[len(values)-1])
	}
	if err == nil {
		err = rows.Err()
	}
	if err != nil {
		b.t.Fatalf("%s: %v", query, err)
	}
	return values
}

const salesColumns = `columns:
  - {name: id, type: int}
  - {name: amount, type: decimal, scale: 2, min: 0}
  - {name: stamp, type: datetime}
`

// keepsSales makes the table sales with these rows, each as sells takes it.
func (b *business) keepsSales(rows ...string) {
	b.t.Helper()
	clock := map[string]string{mariadb: "datetime(6)", "sqlserver": "datetime2"}[b.kind]
	if clock == "" {
		clock = "timestamp"
	}
	b.writes("CREATE TABLE sales (id int PRIMARY KEY, amount decimal(16, 2), stamp " + clock + ")")
	if !slices.Contains(started, b.kind) {
		b.t.Cleanup(func() { b.writes("DROP TABLE sales") })
	}
	b.sells(rows...)
}

// sells inserts rows that are written as "id amount" or "id amount time".
func (b *business) sells(rows ...string) {
	b.t.Helper()
	for _, row := range rows {
		b.writes(b.sale(row))
	}
}

func (b *business) sale(row string) string {
	cells, stamp := strings.Fields(row), "NULL"
	if len(cells) > 2 {
		stamp = b.at(cells[2])
	}
	return fmt.Sprintf("INSERT INTO sales (id, amount, stamp) VALUES (%s, %s, %s)", cells[0], cells[1], stamp)
}

// at is a literal for a time on 5 March 2024, or for one that is written with its day, as 2024-03-06T10:00:00.
func (b *business) at(clock string) string {
	if !strings.Contains(clock, "T") {
		clock = "2024-03-05T" + clock
	}
	clock = "'" + strings.Replace(clock, "T", " ", 1) + "'"
	if b.kind == "oracle" {
		return "TIMESTAMP " + clock
	}
	return clock
}

// feedsSales writes the feed sales, with further keys of its source and of its own.
func (b *business) feedsSales(source, rest string) {
	b.Write(files{"feeds/sales.yaml": "source: {connection: core, table: sales, " + source + "}\n" + salesColumns + rest})
}

// hasSales demands DW's rows, as "id amount".
func (b *business) hasSales(want ...string) {
	b.t.Helper()
	b.sees("SELECT id, amount FROM sales ORDER BY id, amount", "id amount", want...)
}

const (
	byCursor = "increment: {cursor: stamp}"
	merged   = "key: id\nload: merge\nmax_rejects: 100%\n"
	synced   = "key: id\nload: sync\nmax_rejects: 100%\n"
)

// discovers writes the feed for a table, and lets it reject any number of rows.
func (u *operator) discovers(table string) {
	u.t.Helper()
	file := u.does("connections", "discover", "core", table).rows("file")[0]
	u.Write(files{file: u.read(file) + "max_rejects: 100%\n"})
}

// keepWriting calls each write again and again, side by side, until stop is called.
func keepWriting(t *testing.T, write ...func() error) (stop func()) {
	var group errgroup.Group
	stopped := make(chan struct{})
	for _, write := range write {
		group.Go(func() error {
			for {
				select {
				case <-stopped:
					return nil
				case <-time.After(5 * time.Millisecond):
				}
				if err := write(); err != nil {
					return err
				}
			}
		})
	}
	return func() {
		close(stopped)
		must(t, group.Wait())
	}
}
