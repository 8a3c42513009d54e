// Package feedtable describes a feed's tables: their definitions, the migration from one schema to another, and the queries that read one snapshot.
// All is pure but Reader, which can take no lock and run no DDL.
package feedtable

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// LoadedAt dates the rows of a feed that has no time column.
const LoadedAt = "_loaded_at"

// ArchivedView lists the months that each of the other views lacks.
const ArchivedView = "_archived"

// FirstCopy is the lowest number of the rows that a batch stores beside those that it loads.
const FirstCopy = 1 << 48

// IsLoaded is SQL that tells whether a row of DW is among its batch's loaded ones.
var IsLoaded = fmt.Sprint("_row < ", FirstCopy)

// TimeField is the column that partitions and dates a feed's rows.
func TimeField(feed *project.Feed) *project.Field {
	if field, err := feed.Field(feed.Time); err == nil {
		return field
	}
	return &project.Field{Name: LoadedAt, Type: coltype.DateTime, Required: true}
}

// Tables names a feed's lasting tables.
type Tables struct {
	Feed                         *project.Feed
	View, Rows, Keys, Tombstones warehouse.Table
	// RejectsView shows readers the feed's rejects, masked.
	RejectsView warehouse.Table
	// Surrogates exists only for a feed that has them.
	Surrogates warehouse.Table
	// Claims exists once a dated feed has had to record what a delivery said of a key.
	Claims warehouse.Table
	// These are shared by all feeds.
	Rejects, Closures, Traces warehouse.Table
	// standIns has a query in place of each table that does not fit the feed yet.
	standIns map[warehouse.Table]string
}

// Of names the tables of a feed whose file they fit.
func Of(databases warehouse.Databases, feed *project.Feed) Tables {
	return Tables{
		Feed:        feed,
		View:        warehouse.Table{Database: databases.Published, Name: feed.Name},
		RejectsView: warehouse.Table{Database: databases.Published, Name: project.RejectsViewPrefix + feed.Name},
		Rows:        warehouse.Table{Database: databases.DW, Name: feed.Name},
		Keys:        warehouse.Table{Database: databases.DW, Name: feed.Name + "@keys"},
		Tombstones:  warehouse.Table{Database: databases.DW, Name: feed.Name + "@tombstones"},
		Surrogates:  warehouse.Table{Database: databases.DW, Name: feed.Name + "@surrogates"},
		Claims:      warehouse.Table{Database: databases.DW, Name: feed.Name + "@claims"},
		Rejects:     warehouse.Table{Database: databases.ODS, Name: "rejects"},
		Closures:    warehouse.Table{Database: databases.ODS, Name: "closures"},
		Traces:      warehouse.Table{Database: databases.ODS, Name: "traces"},
	}
}

// AsStored names the tables as they are. If they do not fit the feed's file, their Feed is the stored one, and pending is the file's.
func AsStored(databases warehouse.Databases, feed *project.Feed, schema *control.Schema) (t Tables, pending *project.Feed) {
	if schema == nil || Fits(feed, schema) {
		return Of(databases, feed).Under(schema), nil
	}
	return Of(databases, StoredFeed(feed, *schema)).Under(schema), feed
}

// Time is SQL for the column that dates the rows.
func (t Tables) Time() string { return warehouse.Name(TimeField(t.Feed).Name) }

// FieldList lists the columns that a feed declares, looks up and derives.
func FieldList(feed *project.Feed) string { return warehouse.List(feed.Fields, ValueOf) }

// PublishedColumns are those that readers see.
func (t Tables) PublishedColumns() string {
	if t.Feed.Time == "" {
		return FieldList(t.Feed) + ", " + t.Time()
	}
	return FieldList(t.Feed)
}

// StoredColumns adds each row's place to PublishedColumns.
func (t Tables) StoredColumns() string { return t.PublishedColumns() + ", _attempt, _file, _row" }

// Ours picks the feed's rows out of a table that all feeds share.
func (t Tables) Ours() string { return "feed = " + warehouse.Text(t.Feed.Name) }

// ValueOf is SQL for a column as it is.
func ValueOf(field *project.Field) string { return warehouse.Name(field.Name) }

// ColumnNames lists those that are read from the source.
func ColumnNames(feed *project.Feed) []string {
	names := make([]string, len(feed.Columns))
	for i, column := range feed.Columns {
		names[i] = column.Name
	}
	return names
}

// LookedUp lists the columns that lookups give.
func (t Tables) LookedUp() []*project.Field {
	taken := 0
	for _, lookup := range t.Feed.Lookups {
		taken += len(lookup.Take)
	}
	return t.Feed.Fields[len(t.Feed.Columns):][:taken]
}

// From is what a query reads for one of the feed's lasting tables.
func (t Tables) From(table warehouse.Table) string { return cmp.Or(t.standIns[table], table.String()) }

// Declared gives nil for a column that is not read from the source.
func Declared(feed *project.Feed, name string) *project.Column {
	if at := slices.IndexFunc(feed.Columns, func(c *project.Column) bool { return c.Name == name }); at >= 0 {
		return feed.Columns[at]
	}
	return nil
}

// KeyIsMasked tells whether DW has any part of the key only masked.
func KeyIsMasked(feed *project.Feed) bool {
	return slices.ContainsFunc(feed.Fields, func(f *project.Field) bool { return f.Masked() && slices.Contains(feed.Key, f.Name) })
}

// The scratch tables that a held batch keeps.
const (
	PartODS     = "ods"
	PartRejects = "rejects"
	PartDeletes = "deletes"
)

// ScratchName names a table that lives as long as one attempt, or as long as its batch is held.
func ScratchName(feed *project.Feed, attempt uint32, part string) string {
	return fmt.Sprintf("%s@%d@%s", feed.Name, attempt, part)
}

// Held names one of the tables that a held batch keeps.
func (t Tables) Held(batch *control.Batch, part string) warehouse.Table {
	return warehouse.Table{Database: t.Rejects.Database, Name: ScratchName(t.Feed, batch.Attempt, part)}
}
