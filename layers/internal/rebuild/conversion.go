package rebuild

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// conversion says how each column gets from the stored schema to the file's. It touches no store.
// A value stays as it is stored, unless the change reaches it.
type conversion struct {
	feedtable.Rebuild
	feed *project.Feed
	have control.Schema
	// instants has the declared times that stay the same instants under a new zone. The others keep their wall-clock reading.
	instants map[string]bool
	// steps give the columns that are computed again.
	steps    []project.Step
	computed []string
}

func newConversion(feed *project.Feed, have control.Schema, change feedtable.Rebuild, instants map[string]bool) (*conversion, error) {
	v := &conversion{Rebuild: change, feed: feed, have: have, instants: instants}
	v.chooseSteps()
	return v, v.refuseMasked()
}

// old gives nil for a column that is new.
func (v *conversion) old(name string) *project.Field { return feedtable.FieldIn(v.have, name) }

// moves tells whether a stored value of a column may become another.
func (v *conversion) moves(name string) bool {
	old := v.old(name)
	return old == nil || slices.Contains(v.Retyped, name) || slices.Contains(v.computed, name) ||
		v.Zone && old.Type.HasClock() && v.feed.Declares(name) && !v.instants[name]
}

// rekeys tells whether the hashes of the keys change. Head office's never do: they say where a branch has the row.
func (v *conversion) rekeys() bool {
	return !v.feed.Gathered() && (v.Key || slices.ContainsFunc(v.feed.Key, v.moves))
}

// chooseSteps takes the lookups and derivations without which a column would have no value of its type, or one that contradicts its row.
func (v *conversion) chooseSteps() {
	wanted := append(slices.Clone(v.feed.Key), v.feed.Time)
	for _, step := range slices.Backward(v.feed.Steps) {
		if slices.ContainsFunc(step.Gives(), func(name string) bool {
			return slices.Contains(v.Retyped, name) || v.old(name) == nil && slices.Contains(wanted, name)
		}) {
			wanted = slices.Concat(wanted, step.Needs())
		}
	}
	lacks := func(name string) bool {
		return slices.Contains(v.Retyped, name) || v.old(name) == nil && slices.Contains(wanted, name)
	}
	for _, step := range v.feed.Steps {
		switch step := step.(type) {
		case *project.Derive:
			if lacks(step.Name) || v.outdated(step) {
				v.steps, v.computed = append(v.steps, step), append(v.computed, step.Name)
			}
		case *project.Lookup:
			narrowed := *step
			narrowed.Take = slices.DeleteFunc(slices.Clone(step.Take), func(take project.Pair) bool {
				old := v.old(take.Ours)
				return !lacks(take.Ours) && (old == nil || !v.Zone || !old.Type.HasClock() || v.feed.Gathered())
			})
			if len(narrowed.Take) > 0 {
				v.steps, v.computed = append(v.steps, &narrowed), append(v.computed, narrowed.Gives()...)
			}
		}
	}
}

// outdated tells whether a stored derivation reads a column that changes, or may have gone by the old zone.
func (v *conversion) outdated(d *project.Derive) (outdated bool) {
	for _, name := range d.Needs() {
		field, err := v.feed.Field(name)
		if err != nil {
			continue
		} else if v.old(name) == nil && !slices.Contains(v.computed, name) {
			return false
		}
		outdated = outdated || v.moves(name) || v.Zone && (field.Type.HasClock() || d.Type.Temporal())
	}
	return outdated && v.old(d.Name) != nil
}

// storedMasked tells whether a column's clear values are gone.
func (v *conversion) storedMasked(name string) bool {
	old := v.old(name)
	return old != nil && old.Masked() && !slices.Contains(v.computed, name)
}

// hasMaskedCells tells whether the reader will not see all that a row's hash was made of.
func (v *conversion) hasMaskedCells() bool {
	return slices.ContainsFunc(feedtable.ColumnNames(v.feed), v.storedMasked)
}

func (v *conversion) refuseMasked() error {
	for _, field := range v.feed.Fields {
		name := field.Name
		switch {
		case !v.storedMasked(name):
			if v.hasMaskedCells() && v.feed.Declares(name) && slices.Contains(v.Masked, name) {
				return message.Error("rebuild.mask_separately", "column", name)
			}
		case slices.Contains(v.Retyped, name):
			return message.Error("rebuild.masked_type", "column", name)
		case v.rekeys() && slices.Contains(v.feed.Key, name):
			return message.Error("rebuild.masked_key", "column", name)
		case slices.ContainsFunc(v.steps, func(step project.Step) bool { return slices.Contains(step.Needs(), name) }):
			return message.Error("rebuild.masked_step", "column", name)
		}
	}
	return nil
}

// reading is the feed by which stored values are read. Only a column whose type changes is cleaned and checked as a source's is.
func (v *conversion) reading() *project.Feed {
	feed := *v.feed
	feed.Columns, feed.Fields, feed.Lookups, feed.Steps, feed.Surrogate = nil, nil, nil, v.steps, ""
	for i := range v.Schema.Fields {
		feed.Fields = append(feed.Fields, &v.Schema.Fields[i])
	}
	for i, declared := range v.feed.Columns {
		column := *declared
		// A new column of the key or the time takes its default.
		if stored := v.old(column.Name) != nil; stored && !slices.Contains(v.Retyped, column.Name) || !stored && !feed.Fields[i].Required {
			column = project.Column{From: declared.From, At: declared.At, Trim: new(false), ClockChange: declared.ClockChange}
		}
		column.Field = *feed.Fields[i]
		feed.Columns = append(feed.Columns, &column)
	}
	for _, step := range v.steps {
		if lookup, is := step.(*project.Lookup); is {
			feed.Lookups = append(feed.Lookups, lookup)
		}
	}
	return &feed
}

// lostZeros is SQL for a row's problems where a text such as 007 would become a number, unless the file agrees to that.
func (v *conversion) lostZeros(table string) string {
	problems := []string{"CAST([], 'Array(Tuple(String, String, String, String))')"}
	for _, column := range v.feed.Columns {
		if old := v.old(column.Name); old != nil && old.Type.Textual() && column.Type.Numeric() && !slices.Contains(v.feed.AllowLoss, column.Name) {
			why := message.New("rebuild.leading_zeros", "column", column.Name)
			problems = append(problems, fmt.Sprintf(`if(match(ifNull(%s.%s, ''), '^\\s*[-+]?[0０]\\p{Nd}'), [(%s)], [])`,
				table, warehouse.Name(column.Name), warehouse.List([]string{column.Name, "type", why.Error(), why.Encode()}, warehouse.Text)))
		}
	}
	return "arrayConcat(" + strings.Join(problems, ", ") + ")"
}

// asStored is the feed by which the reader takes the declared columns' stored values for what they are.
func (v *conversion) asStored() *project.Feed {
	feed := *feedtable.StoredFeed(v.feed, v.have)
	feed.Columns, feed.Fields, feed.Key, feed.Time, feed.Lookups, feed.Steps, feed.Surrogate = nil, nil, nil, "", nil, nil, ""
	for _, declared := range v.feed.Columns {
		column := &project.Column{Field: *cmp.Or(v.old(declared.Name), &declared.Field), From: declared.From, Trim: new(false)}
		feed.Columns, feed.Fields = append(feed.Columns, column), append(feed.Fields, &column.Field)
	}
	return &feed
}

// cells is SQL for the text of each declared column's stored value. Without converting, it is for asStored.
func (v *conversion) cells(converting bool) string {
	return warehouse.List(v.feed.Columns, func(column *project.Column) string {
		old, value := v.old(column.Name), warehouse.Name(column.Name)
		switch {
		case old == nil:
			return "''"
		case converting && old.Type == coltype.Bool && column.Type.Numeric():
			return fmt.Sprintf("ifNull(toString(toUInt8(%s)), '')", value)
		case !old.Type.HasClock():
			return ingest.Spelling(v.feed, old)
		}
		wall := fmt.Sprintf("replaceOne(toString(%s), '.000000', '')", value)
		if converting && v.moves(column.Name) && (column.Type.Temporal() || !v.instants[column.Name]) {
			return fmt.Sprintf("ifNull(%s, '')", wall)
		}
		// The stand-ins for "no start" and "no end" are the same readings in every zone.
		return fmt.Sprintf("ifNull(if(%s, %s, %s), '')", openEnded(value), wall, old.Definition().UnambiguousSQL(value))
	})
}

func openEnded(value string) string {
	return fmt.Sprintf("left(toString(%s), 10) IN ('%s', '%s')", value, coltype.NoStart, coltype.NoEnd)
}

// carried lists the columns that go from the old table to the new one without passing the reader or a step.
func (v *conversion) carried() (fields []*project.Field) {
	for _, field := range v.feed.Fields {
		if !v.feed.Declares(field.Name) && !slices.Contains(v.computed, field.Name) {
			fields = append(fields, field)
		}
	}
	return fields
}

// digest is SQL for a checksum of a row's place and of each value that must not change.
func (v *conversion) digest(place string) string {
	parts := []string{place}
	for _, field := range v.feed.Fields {
		if v.moves(field.Name) || slices.Contains(v.Masked, field.Name) {
			continue
		}
		value := field.Definition().CanonicalSQL(fmt.Sprintf("CAST(%s, %s)", warehouse.Name(field.Name), warehouse.Text(warehouse.NullableType(field, v.feed.Zone))))
		if field.Type.HasClock() {
			value = fmt.Sprintf("if(%s, '', %s)", openEnded(warehouse.Name(field.Name)), value)
		}
		parts = append(parts, value)
	}
	return fmt.Sprintf("cityHash64(%s)", strings.Join(parts, ", "))
}
