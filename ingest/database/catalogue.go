package database

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Table is a table or a view.
type Table struct {
	Name string
	View bool

	schema string
	// near is set when the name alone finds it.
	near bool
}

// String is what a feed calls the table.
func (t Table) String() string {
	if t.near {
		return t.Name
	}
	return t.schema + "." + t.Name
}

func (db *DB) qualified(t Table) string { return db.beside(t, t.Name) }

// beside quotes the name of something in the table's schema.
func (db *DB) beside(t Table, name string) string {
	if t.schema == "" {
		return db.quote(name)
	}
	return db.quote(t.schema) + "." + db.quote(name)
}

// Tables lists the tables and views that the account can see, by name.
func (db *DB) Tables(ctx context.Context) ([]Table, error) {
	if db.isAccess() {
		return db.accessTables(ctx)
	}
	rows, err := db.texts(ctx, db.tablesSQL)
	tables := make([]Table, len(rows))
	for i, row := range rows {
		tables[i] = Table{schema: row[0], Name: row[1], near: row[2] == "1", View: row[3] == "1"}
	}
	slices.SortFunc(tables, func(a, b Table) int { return cmp.Compare(a.String(), b.String()) })
	return tables, err
}

// Find picks a table by its name, with or without its schema.
func (db *DB) Find(ctx context.Context, name string) (Table, error) {
	tables, err := db.Tables(ctx)
	if err != nil {
		return Table{}, err
	}
	short, full := make([]string, len(tables)), make([]string, len(tables))
	for i, t := range tables {
		short[i], full[i] = t.String(), t.schema+"."+t.Name
	}
	if at := findName(short, name); at >= 0 {
		return tables[at], nil
	} else if at := findName(full, name); at >= 0 {
		return tables[at], nil
	}
	return Table{}, message.Error("database.in_connection", "connection", db.name, "cause", project.UnknownName("noun.table", name, short))
}

// Matching lists the tables and views whose names fit a pattern with * and ?, in any case.
// The names are those that the list shows, and for a pattern with a dot also those with their schemas.
func (db *DB) Matching(ctx context.Context, pattern string) ([]Table, error) {
	tables, err := db.Tables(ctx)
	if err != nil {
		return nil, err
	}
	if tables = matching(tables, pattern); len(tables) == 0 {
		return nil, message.Error("database.no_table_matches", "connection", db.name, "pattern", pattern)
	}
	return tables, nil
}

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

func matching(tables []Table, pattern string) []Table {
	fits := regexp.MustCompile("(?is)^" + wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))) + "$").MatchString
	return slices.DeleteFunc(tables, func(t Table) bool {
		return !fits(t.String()) && (!strings.Contains(pattern, ".") || !fits(t.schema+"."+t.Name))
	})
}

// findName matches as a file's header does. Among names that differ in case alone, only the exact one counts.
func findName(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 {
		return at
	}
	same := func(other string) bool { return ingest.SameName(name, other) }
	if at := slices.IndexFunc(names, same); at >= 0 && !slices.ContainsFunc(names[at+1:], same) {
		return at
	}
	return -1
}

func namesOf(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

func (db *DB) columnsOf(ctx context.Context, t Table) ([]Column, error) {
	if db.isAccess() {
		return db.accessColumns(ctx, t)
	}
	if db.columnsSQL != nil {
		rows, err := db.texts(ctx, db.columnsSQL(t))
		columns := make([]Column, len(rows))
		for i, row := range rows {
			columns[i] = db.column(row[0], row[1])
			columns[i].notNull, columns[i].collation = row[2] == "1", row[4]
			columns[i].key, _ = strconv.Atoi(row[3])
			columns[i].place, _ = strconv.Atoi(row[5])
		}
		return columns, err
	}
	columns, err := db.describe(ctx, noRows(db.qualified(t)+" s"))
	if err != nil || db.keySQL == nil {
		return columns, err
	}
	key, err := db.texts(ctx, db.keySQL(t))
	for i, c := range columns {
		columns[i].key = 1 + slices.IndexFunc(key, func(row []string) bool { return row[0] == c.Name })
	}
	if err != nil || db.placesSQL == nil {
		return columns, err
	}
	places, err := db.texts(ctx, db.placesSQL(t))
	for _, row := range places {
		if at := slices.Index(namesOf(columns), row[0]); at >= 0 {
			columns[at].Type += "(" + row[1] + ")"
			columns[at].typeClass = db.column("", columns[at].Type).typeClass
		}
	}
	return columns, err
}

func noRows(from string) string { return "SELECT * FROM " + from + " WHERE 1 = 0" }

// describe asks the database for the types of a result, and samples no value.
func (db *DB) describe(ctx context.Context, query string) ([]Column, error) {
	rows, err := db.rows(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	types, err := rows.ColumnTypes()
	columns := make([]Column, len(types))
	for i, t := range types {
		text, kind := t.DatabaseTypeName(), db.column("", t.DatabaseTypeName()).kind
		// Drivers give huge sizes for a type that has none.
		const mostDigits, mostPlaces, mostCharacters = 1000, 127, 1 << 24
		digits, places, sized := t.DecimalSize()
		length, _ := t.Length()
		switch {
		case strings.Contains(text, "("):
		case kind == coltype.Decimal && digits > 0 && digits <= mostDigits && places <= mostPlaces:
			text += fmt.Sprintf("(%d,%d)", digits, places)
		case kind == coltype.DateTime && sized && places <= 9:
			text += fmt.Sprintf("(%d)", places)
		case kind == coltype.String && length > 0 && length <= mostCharacters:
			text += fmt.Sprintf("(%d)", length)
		}
		columns[i] = db.column(t.Name(), text)
		nullable, known := t.Nullable()
		columns[i].notNull = known && !nullable
	}
	return columns, cmp.Or(err, rows.Err())
}
