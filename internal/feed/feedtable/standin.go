package feedtable

import (
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// NoRows is a query with these columns and no rows.
func NoRows(columns string) string {
	return fmt.Sprintf("SELECT * FROM null(%s)", warehouse.Text(columns))
}

// AsEmpty reads tables that do not exist yet, or that the next load makes anew.
func (t Tables) AsEmpty() Tables {
	time := warehouse.BaseType(TimeField(t.Feed), t.Feed.Zone)
	t.standIns = map[warehouse.Table]string{
		t.Rows: "(" + NoRows(t.PublishedDefinition()+", _attempt UInt32, _file UInt32, _row UInt64") + ")",
		t.Keys: "(" + NoRows("_key UInt128, _hash UInt64, _time "+time+
			", _attempt UInt32, _file UInt32, _row UInt64, _origin_attempt UInt32, _origin_file UInt32, _origin_row UInt64, _from Date32, _to Date32") + ")",
		t.Tombstones: "(" + NoRows("_time "+time+", _attempt UInt32, _row UInt64, _by_attempt UInt32, _by_file UInt32") + ")",
	}
	return t
}

// PublishedDefinition has the names and types of the columns that readers see.
func (t Tables) PublishedDefinition() string {
	fields := t.Feed.Fields
	if t.Feed.Time == "" {
		fields = append(slices.Clone(fields), TimeField(t.Feed))
	}
	return warehouse.List(fields, func(field *project.Field) string { return ColumnDefinition(field, t.Feed.Zone) })
}

// Converted is SQL for the published columns as a migration will leave them, from those that are stored.
func (t Tables) Converted(have control.Schema, masked func(*project.Field) string) string {
	columns := warehouse.List(t.Feed.Fields, func(field *project.Field) string {
		name, wanted := warehouse.Name(field.Name), warehouse.BaseType(field, t.Feed.Zone)
		value := name
		switch at := slices.IndexFunc(have.Fields, func(old project.Field) bool { return old.Name == field.Name }); {
		case at < 0:
			value = "NULL"
		case field.Masked() && !have.Fields[at].Masked() && have.Fields[at].Type.Textual():
			value = masked(field)
		case field.Masked() && !have.Fields[at].Masked():
			value = warehouse.Text(Redacted)
		case !Holds(field, &have.Fields[at]): // only in a dictionary or a model, whose rows are made anew
			value = fmt.Sprintf("accurateCastOrNull(toString(%s), %s)", name, warehouse.Text(wanted))
		case wanted == warehouse.BaseType(&have.Fields[at], t.Feed.Zone):
			return name
		}
		return fmt.Sprintf("CAST(%s, %s) AS %s", value, warehouse.Text("Nullable("+wanted+")"), name)
	})
	if t.Feed.Time == "" {
		return columns + ", " + LoadedAt
	}
	return columns
}

// AsMigrated reads tables of an earlier schema as a migration will leave them.
func (t Tables) AsMigrated(have control.Schema, secrets Secrets) Tables {
	t.standIns = map[warehouse.Table]string{t.Rows: fmt.Sprintf("(SELECT %s, _attempt, _file, _row FROM %s)", t.Converted(have, secrets.Masked), t.Rows)}
	return t
}

// IsCurrent tells whether one of the tables is read as it is, with no query in its place.
func (t Tables) IsCurrent(table warehouse.Table) bool { return t.standIns[table] == "" }
