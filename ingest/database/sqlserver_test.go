package database

import (
	"database/sql/driver"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	sqliteDriver "modernc.org/sqlite"

	"github.com/decant-etl/decant/internal/project"
)

// scratch is a SQLite database after these statements.
func scratch(t *testing.T, d *dialect, statements ...string) *DB {
	t.Helper()
	file := filepath.Join(t.TempDir(), "core.db")
	must(t, os.WriteFile(file, nil, 0o600))
	db := &DB{dialect: d, address: &url.URL{Path: file}, writes: true}
	must(t, db.open(t.Context()))
	t.Cleanup(db.Close)
	must(t, db.exec(t.Context(), statements...))
	return db
}

// SQLite stands in for the server: it has the rows that have committed, and answers for the function.
func TestARowversionCursorWaitsForOpenTransactions(t *testing.T) {
	var lowestActive byte
	must(t, sqliteDriver.RegisterScalarFunction("MIN_ACTIVE_ROWVERSION", 0, func(*sqliteDriver.FunctionContext, []driver.Value) (driver.Value, error) {
		return []byte{0, 0, 0, 0, 0, 0, 0, lowestActive}, nil
	}))
	standIn := *sqlite
	standIn.orderly = sqlServer.orderly
	ctx, db := t.Context(), scratch(t, &standIn)
	version := sqlServer.column("version", "BINARY(8)")
	version.notNull = true
	s := &Source{db: db, from: "sales s", feed: &project.Feed{}, columns: []Column{version}, selected: []Column{version}}
	s.feed.Source.Increment = project.Increment{Kind: project.ByCursor, Cursor: "version"}

	var at position
	reads := func(want ...string) {
		t.Helper()
		c, err := s.openCursor(ctx)
		must(t, err)
		var got []string
		must(t, s.scan(ctx, c.from(at.Low), "", func(cells [][]byte) error {
			got = append(got, string(cells[0][14:]))
			return nil
		}))
		must(t, c.advance(ctx, &at, time.Now()))
		if !slices.Equal(got, want) {
			t.Errorf("read the versions %q, want %q", got, want)
		}
	}
	must(t, db.exec(ctx, "CREATE TABLE sales (version blob PRIMARY KEY)", "INSERT INTO sales VALUES (x'0000000000000001'), (x'0000000000000003')"))
	lowestActive = 2
	reads("01", "03")
	must(t, db.exec(ctx, "INSERT INTO sales VALUES (x'0000000000000002')"))
	lowestActive = 4
	reads("01", "02", "03")
	reads("03")
}
