package feedtable

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Rebuild is the part of a change to a feed's file that only `rebuild` applies, with the migration that goes with it.
type Rebuild struct {
	Migration
	// Retyped lists the columns whose type cannot hold every stored value.
	Retyped []string
	// Key, Time and Zone are set where the stored rows have another.
	Key, Time, Zone bool
}

// RebuildOf compares a feed with its tables. It refuses, with a *project.Error, a loss that the file has not agreed to.
func RebuildOf(feed *project.Feed, have control.Schema) (r Rebuild, err error) {
	rebuilt := have
	rebuilt.Key, rebuilt.Time, rebuilt.Timezone, rebuilt.Fields = feed.Identity(), feed.Time, feed.Zone.String(), slices.Clone(have.Fields)
	r.Key, r.Time, r.Zone = !slices.Equal(have.Key, rebuilt.Key), have.Time != rebuilt.Time, have.Timezone != rebuilt.Timezone
	for _, field := range feed.Fields {
		old, placing := FieldIn(rebuilt, field.Name), field.Name == feed.Time || slices.Contains(rebuilt.Key, field.Name)
		switch {
		case old == nil && placing:
			rebuilt.Fields = append(rebuilt.Fields, *field)
		case old == nil:
		case !Holds(field, old):
			r.Retyped = append(r.Retyped, field.Name)
			old.Type, old.Precision, old.Scale, old.Required = field.Type, field.Precision, field.Scale, field.Required
		case placing:
			old.Required = field.Required
		}
	}
	r.Migration, err = Diff(feed, rebuilt)
	return r, err
}

// FieldIn gives nil for a column that a schema lacks.
func FieldIn(schema control.Schema, name string) *project.Field {
	if at := slices.IndexFunc(schema.Fields, func(field project.Field) bool { return field.Name == name }); at >= 0 {
		return &schema.Fields[at]
	}
	return nil
}

// PartNext begins the part of the name of each table that a rebuild makes. What follows it also follows the feed's name in the lasting table.
const PartNext = "next"

// Under names the tables that have a schema's rows: those of its rebuild, until they are in place.
func (t Tables) Under(schema *control.Schema) Tables {
	name := t.Feed.Name
	if schema != nil && schema.Rebuild.Staged {
		name = ScratchName(t.Feed, schema.Rebuild.Attempt, PartNext)
	}
	for _, table := range []*warehouse.Table{&t.Keys, &t.Tombstones} {
		table.Name = name + strings.TrimPrefix(table.Name, t.Rows.Name)
	}
	t.Rows.Name = name
	return t
}
