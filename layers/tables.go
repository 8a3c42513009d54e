package layers

import (
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// loadedAt dates the rows of a feed that has no time column.
const loadedAt = "_loaded_at"

// TimeField is the column that partitions and dates a feed's rows.
func TimeField(feed *project.Feed) *project.Field {
	if field, err := feed.Field(feed.Time); err == nil {
		return field
	}
	return &project.Field{Name: loadedAt, Type: project.DateTime, Required: true}
}

// tables names a feed's lasting tables.
type tables struct {
	feed                         *project.Feed
	view, rows, keys, tombstones warehouse.Table
	// surrogates exists only for a feed that has them.
	surrogates warehouse.Table
	// These are shared by all feeds.
	rejects, closures, traces warehouse.Table
	// standIns has a query in place of each table that does not fit the feed yet.
	standIns map[warehouse.Table]string
}

func tablesOf(databases warehouse.Databases, feed *project.Feed) tables {
	return tables{
		feed:       feed,
		view:       warehouse.Table{Database: databases.Published, Name: feed.Name},
		rows:       warehouse.Table{Database: databases.DW, Name: feed.Name},
		keys:       warehouse.Table{Database: databases.DW, Name: feed.Name + "@keys"},
		tombstones: warehouse.Table{Database: databases.DW, Name: feed.Name + "@tombstones"},
		surrogates: warehouse.Table{Database: databases.DW, Name: feed.Name + "@surrogates"},
		rejects:    warehouse.Table{Database: databases.ODS, Name: "rejects"},
		closures:   warehouse.Table{Database: databases.ODS, Name: "closures"},
		traces:     warehouse.Table{Database: databases.ODS, Name: "traces"},
	}
}

func (t tables) time() string { return warehouse.Name(TimeField(t.feed).Name) }

// fieldsOf lists the columns that a feed declares, looks up and derives.
func fieldsOf(feed *project.Feed) string { return joinEach(feed.Fields, storedValue) }

// publishedColumns are those that readers see.
func (t tables) publishedColumns() string {
	if t.feed.Time == "" {
		return fieldsOf(t.feed) + ", " + t.time()
	}
	return fieldsOf(t.feed)
}

// storedColumns adds each row's place to publishedColumns.
func (t tables) storedColumns() string { return t.publishedColumns() + ", _attempt, _file, _row" }

func joinEach[T control.Place | control.Month | *control.File | uint32 | string | *project.Field | *project.Column | check](items []T, sql func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = sql(item)
	}
	return strings.Join(parts, ", ")
}

// ours picks the feed's rows out of a table that all feeds share.
func (t tables) ours() string { return "feed = " + warehouse.Text(t.feed.Name) }

func storedValue(field *project.Field) string { return warehouse.Name(field.Name) }

func columnNames(feed *project.Feed) []string {
	names := make([]string, len(feed.Columns))
	for i, column := range feed.Columns {
		names[i] = column.Name
	}
	return names
}

// lookedUp lists the columns that lookups give.
func (t tables) lookedUp() []*project.Field {
	taken := 0
	for _, lookup := range t.feed.Lookups {
		taken += len(lookup.Take)
	}
	return t.feed.Fields[len(t.feed.Columns):][:taken]
}
