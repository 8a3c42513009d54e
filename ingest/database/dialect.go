package database

import (
	"context"
	"database/sql"
)

// dialect is what is particular to one kind of database.
type dialect struct {
	// connect is nil for Access, which is not reached by SQL.
	connect func(db *DB) (*sql.DB, error)
	// dial opens the session, where that takes more than asking the driver for one.
	dial func(ctx context.Context, db *DB) error
	// prepare sets a new session up.
	prepare func(ctx context.Context, db *DB) error
	// begin starts a read from one snapshot.
	begin func(ctx context.Context, db *DB) error
	// stream is a faster way to read rows than database/sql.
	stream func(ctx context.Context, db *DB, query string, visit visitor) error

	versionSQL string
	// tablesSQL gives each table's schema and name, 1 if it is found without its schema, and 1 if it is a view.
	tablesSQL string
	// columnsSQL gives each column's name and type, 1 if it is never null, its place in the primary key or 0, its collation, and its place in the table.
	// Without it the driver describes the columns, and keySQL lists those of the primary key.
	columnsSQL, keySQL func(t Table) string
	// placesSQL gives the name and the places of a second of each column whose driver does not tell them.
	placesSQL func(t Table) string
	// foreignKeysSQL gives the schema, table, constraint and column, and the schema, table and column that it refers to, in the keys' order.
	foreignKeysSQL string
	// partitionsSQL gives a digest of a table's partitions, where they come, go and are emptied unseen by triggers and the log.
	partitionsSQL func(t Table) string
	// nthSQL follows ORDER BY, and keeps the row after %d others.
	nthSQL string
	// pinSQL keeps the table %s from being rewritten under a snapshot, to which it would then look empty.
	pinSQL string

	// nest is for a database that does not take every query within another.
	nest func(query string) nesting

	quote func(name string) string
	// literal writes a value of a column, as select gave it, so that the database compares it in the column's own type.
	literal func(db *DB, c Column, value string) string
	// selecting wraps a column whose value would not arrive exactly as it is.
	selecting func(c Column, name string) string
	// types has what the database means by a type's name, where others mean something else.
	types map[string]typeClass
	// orderly adapts a cursor to what the database's columns may hold.
	orderly func(ctx context.Context, s *Source, c *cursor) error

	triggers *triggerDialect
	log      func(s *Source) follower
}

// dialects registers each kind of database under the schemes of its URLs.
var dialects = map[string]*dialect{}
