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

// SQLite stands in for the server: it has the rows that have committed, and answers for the function.
func TestARowversionCursorWaitsForOpenTransactions(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var lowestActive byte
	must(sqliteDriver.RegisterScalarFunction("MIN_ACTIVE_ROWVERSION", 0, func(*sqliteDriver.FunctionContext, []driver.Value) (driver.Value, error) {
		return []byte{0, 0, 0, 0, 0, 0, 0, lowestActive}, nil
	}))
	standIn, file := *sqlite, filepath.Join(t.TempDir(), "core.db")
	standIn.orderly = sqlServer.orderly
	must(os.WriteFile(file, nil, 0o600))
	ctx, db := t.Context(), &DB{dialect: &standIn, address: &url.URL{Path: file}, writes: true}
	must(db.open(ctx))
	defer db.Close()
	version := sqlServer.column("version", "BINARY(8)")
	version.notNull = true
	s := &Source{db: db, from: "sales s", feed: &project.Feed{}, columns: []Column{version}, selected: []Column{version}}
	s.feed.Source.Increment = project.Increment{Kind: project.ByCursor, Cursor: "version"}

	var at position
	reads := func(want ...string) {
		t.Helper()
		c, err := s.openCursor(ctx)
		must(err)
		var got []string
		must(s.scan(ctx, c.from(at.Low), "", func(cells [][]byte) error {
			got = append(got, string(cells[0][14:]))
			return nil
		}))
		must(c.advance(ctx, &at, time.Now()))
		if !slices.Equal(got, want) {
			t.Errorf("read the versions %q, want %q", got, want)
		}
	}
	must(db.exec(ctx, "CREATE TABLE sales (version blob PRIMARY KEY)", "INSERT INTO sales VALUES (x'0000000000000001'), (x'0000000000000003')"))
	lowestActive = 2
	reads("01", "03")
	must(db.exec(ctx, "INSERT INTO sales VALUES (x'0000000000000002')"))
	lowestActive = 4
	reads("01", "02", "03")
	reads("03")
}
