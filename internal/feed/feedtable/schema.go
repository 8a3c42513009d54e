package feedtable

import (
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// SchemaOf is what the tables of a feed must hold.
func SchemaOf(feed *project.Feed) control.Schema {
	schema := control.Schema{Key: feed.Identity(), Time: feed.Time, Index: feed.Index, Timezone: feed.Zone.String(), History: feed.Load == project.SCD2 && feed.ByDate()}
	schema.Model = feed.Model != nil
	for _, field := range feed.Fields {
		schema.Fields = append(schema.Fields, *field)
	}
	return schema
}

// Migration is the way from the tables that a feed has to those that its file asks for.
type Migration struct {
	Schema control.Schema
	Added  []project.Field
	// Rebuild is set when the rows must be copied into a new table; masked columns are masked on the way.
	Rebuild bool
	Masked  []string
	// changed is also set by a difference that needs no more than noting.
	changed bool
	// Afresh is set where no stored row is at stake, so that the tables are made anew.
	Afresh bool
}

// Diff compares a feed with its tables. It refuses, with a *project.Error, a change that would lose data.
func Diff(feed *project.Feed, have control.Schema) (Migration, error) {
	m := Migration{Schema: SchemaOf(feed)}
	m.Schema.Since, m.Schema.Rebuild = have.Since, have.Rebuild
	rebuild := message.New("schema.advice_rebuild", "feed", feed.Name)
	refuse := func(path string, code message.Code, args ...any) (Migration, error) {
		return m, project.Fault(feed.At(path), code, args...)
	}
	switch {
	case have.Model != m.Schema.Model:
		return refuse("", "model.name_in_use", "name", feed.Name)
	case have.History != m.Schema.History:
		return refuse("load", "day.history_changed", "feed", feed.Name)
	case !slices.Equal(have.Key, m.Schema.Key):
		return refuse("key", "schema.key_changed", "key", have.Key, "advice", rebuild)
	case have.Time != feed.Time:
		return refuse("time", "schema.time_changed", "column", have.Time, "advice", rebuild)
	case have.Timezone != m.Schema.Timezone:
		return refuse("", "schema.zone_changed", "zone", have.Timezone, "advice", rebuild)
	}
	m.Rebuild = !slices.Equal(have.Index, feed.Index)
	for _, old := range have.Fields {
		if _, err := feed.Field(old.Name); err == nil {
			continue
		}
		m.Rebuild = true
		if !slices.Contains(feed.AllowLoss, old.Name) {
			return refuse("columns", "schema.column_removed", "column", old.Name)
		}
	}
	for i := range m.Schema.Fields {
		field := &m.Schema.Fields[i]
		at := slices.IndexFunc(have.Fields, func(old project.Field) bool { return old.Name == field.Name })
		if at < 0 {
			field.Required = false // the old rows read null
			m.Added = append(m.Added, *field)
			continue
		}
		old := have.Fields[at]
		field.Required = field.Required && old.Required
		if !Holds(field, &old) {
			return refuse("columns", "schema.type_narrowed", "column", old.Name, "stored", old.TypeText(), "type", field.TypeText(), "advice", wayToWiden(feed, field, &old))
		}
		if field.Masked() && !old.Masked() {
			m.Masked = append(m.Masked, field.Name)
			if !slices.Contains(feed.AllowLoss, field.Name) {
				return refuse("columns", "schema.mask_added", "column", field.Name)
			}
		}
		if old.Masked() && field.Mask.Kind != old.Mask.Kind && !slices.Contains(feed.AllowLoss, field.Name) {
			return refuse("columns", "schema.mask_changed", "column", field.Name, "mask", old.Mask.Kind)
		}
		m.Rebuild = m.Rebuild || len(m.Masked) > 0 || ColumnDefinition(field, feed.Zone) != ColumnDefinition(&old, feed.Zone)
		m.changed = m.changed || field.Precision != old.Precision || field.Mask.Kind != old.Mask.Kind
	}
	sameOrder := slices.EqualFunc(have.Fields, m.Schema.Fields, func(old, field project.Field) bool { return old.Name == field.Name })
	m.changed = m.changed || m.Rebuild || !sameOrder
	return m, nil
}

// Holds tells whether every value of the old type is a value of the new one.
func Holds(field, old *project.Field) bool {
	return field.Definition().Holds(old.Type, old.Size())
}

func wayToWiden(feed *project.Feed, field, old *project.Field) string {
	if widest := (project.Field{Type: field.Type, Scale: field.Scale, Precision: coltype.WidePrecision}); field.Type.Sized() && Holds(&widest, old) {
		return message.Text("schema.advice_precision", "feed", feed.Name)
	}
	return message.Text("schema.advice_rebuild", "feed", feed.Name)
}

// StoredFeed is a feed as its tables have it, whatever its file has come to say.
func StoredFeed(feed *project.Feed, schema control.Schema) *project.Feed {
	stored := *feed
	stored.Key, stored.ValidFrom, stored.ValidTo, stored.Time, stored.Index, stored.Fields = schema.Key, "", "", schema.Time, schema.Index, nil
	for i := range schema.Fields {
		stored.Fields = append(stored.Fields, &schema.Fields[i])
	}
	if zone, err := time.LoadLocation(schema.Timezone); err == nil {
		stored.Zone = zone
	}
	return &stored
}

// Fits tells whether tables of this schema need no migration for a feed.
func Fits(feed *project.Feed, schema *control.Schema) bool {
	if schema == nil {
		return false
	}
	m, err := Diff(feed, *schema)
	return err == nil && !m.changed
}

// NewlyMasked lists the columns that a feed masks, and its tables have in clear.
func NewlyMasked(feed *project.Feed, have control.Schema) (names []string) {
	for _, old := range have.Fields {
		if field, err := feed.Field(old.Name); err == nil && field.Masked() && !old.Masked() {
			names = append(names, old.Name)
		}
	}
	return names
}

// Afresh is the state of a feed whose tables are made anew.
func Afresh(feed *project.Feed, state control.FeedState) (control.Schema, control.Snapshot) {
	schema, snapshot := SchemaOf(feed), state.Snapshot
	schema.Since = state.LastAttempt
	snapshot.Tombstones, snapshot.Freed, snapshot.Position, snapshot.HighWater, snapshot.Built = false, false, "", nil, nil
	if state.Schema != nil {
		snapshot.Floor = schema.Since + 1
	}
	return schema, snapshot
}
