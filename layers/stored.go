package layers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// storedFeed is a feed as its tables have it, whatever its file has come to say.
func storedFeed(feed *project.Feed, shape control.Shape) *project.Feed {
	stored := *feed
	stored.Key, stored.ValidFrom, stored.ValidTo, stored.Time, stored.Index, stored.Fields = shape.Key, "", "", shape.Time, shape.Index, nil
	for i := range shape.Fields {
		stored.Fields = append(stored.Fields, &shape.Fields[i])
	}
	if zone, err := time.LoadLocation(shape.Timezone); err == nil {
		stored.Zone = zone
	}
	return &stored
}

func fits(feed *project.Feed, shape *control.Shape) bool {
	if shape == nil {
		return false
	}
	r, err := reshape(feed, *shape)
	return err == nil && !r.changed
}

// from is what a query reads for one of the feed's lasting tables.
func (t tables) from(table warehouse.Table) string { return cmp.Or(t.standIns[table], table.String()) }

// noRows is a query with these columns and no rows.
func noRows(columns string) string {
	return fmt.Sprintf("SELECT * FROM null(%s)", warehouse.Text(columns))
}

// asEmpty reads tables that do not exist yet, or that the next load makes anew.
func (t tables) asEmpty() tables {
	time := warehouse.BaseType(TimeField(t.feed), t.feed.Zone)
	t.standIns = map[warehouse.Table]string{
		t.rows: "(" + noRows(t.publishedDefinition()+", _attempt UInt32, _file UInt32, _row UInt64") + ")",
		t.keys: "(" + noRows("_key UInt128, _hash UInt64, _time "+time+
			", _attempt UInt32, _file UInt32, _row UInt64, _origin_attempt UInt32, _origin_file UInt32, _origin_row UInt64") + ")",
		t.tombstones: "(" + noRows("_time "+time+", _attempt UInt32, _row UInt64, _by_attempt UInt32, _by_file UInt32") + ")",
	}
	return t
}

func (t tables) publishedDefinition() string {
	fields := t.feed.Fields
	if t.feed.Time == "" {
		fields = append(slices.Clone(fields), TimeField(t.feed))
	}
	return joinEach(fields, func(field *project.Field) string { return columnDefinition(field, t.feed.Zone) })
}

// converted is SQL for the published columns as a migration will leave them, from those that are stored.
func (t tables) converted(have control.Shape, masked func(*project.Field) string) string {
	columns := joinEach(t.feed.Fields, func(field *project.Field) string {
		name, wanted := warehouse.Name(field.Name), warehouse.BaseType(field, t.feed.Zone)
		value := name
		switch at := slices.IndexFunc(have.Fields, func(old project.Field) bool { return old.Name == field.Name }); {
		case at < 0:
			value = "NULL"
		case field.Masked() && !have.Fields[at].Masked() && have.Fields[at].Type == project.String:
			value = masked(field)
		case field.Masked() && !have.Fields[at].Masked():
			value = warehouse.Text(redacted)
		case !holds(field, &have.Fields[at]): // only in a dictionary, which its next load reads anew
			value = fmt.Sprintf("accurateCastOrNull(toString(%s), %s)", name, warehouse.Text(wanted))
		case wanted == warehouse.BaseType(&have.Fields[at], t.feed.Zone):
			return name
		}
		return fmt.Sprintf("CAST(%s, %s) AS %s", value, warehouse.Text("Nullable("+wanted+")"), name)
	})
	if t.feed.Time == "" {
		return columns + ", " + loadedAt
	}
	return columns
}

// asMigrated reads tables of an earlier shape as a migration will leave them.
func (l *Loader) asMigrated(t tables, have control.Shape) tables {
	t.standIns = map[warehouse.Table]string{t.rows: fmt.Sprintf("(SELECT %s, _attempt, _file, _row FROM %s)", t.converted(have, l.masked), t.rows)}
	return t
}

// convertible tells whether stored rows can be read by a feed's file. If not, and without an error, none are at stake.
// Reading loses nothing, so it needs no `allow_loss`.
func (l *Loader) convertible(ctx context.Context, feed *project.Feed, have *control.Shape) (bool, error) {
	if have == nil {
		return false, nil
	}
	agreed := *feed
	agreed.AllowLoss = nil
	for _, field := range have.Fields {
		agreed.AllowLoss = append(agreed.AllowLoss, field.Name)
	}
	_, afresh, err := l.wayToShape(ctx, &agreed, *have)
	if !afresh || !feed.Dictionary {
		return !afresh && err == nil, err
	}
	if have.Time != feed.Time || have.Timezone != feed.Zone.String() {
		return false, &project.Error{At: feed.At("time"), Message: fmt.Sprintf("its stored entries are dated otherwise; `decant run %s` reads them anew", feed.Name)}
	}
	return true, nil
}
