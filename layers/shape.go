package layers

import (
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func shapeOf(feed *project.Feed) control.Shape {
	shape := control.Shape{Key: feed.Identity(), Time: feed.Time, Index: feed.Index, Timezone: feed.Zone.String()}
	for _, field := range feed.Fields {
		shape.Fields = append(shape.Fields, *field)
	}
	return shape
}

// reshaping is the way from the tables that a feed has to those that its file asks for.
type reshaping struct {
	shape control.Shape
	added []project.Field
	// rebuild is set when the rows must be copied into a new table; masked columns are masked on the way.
	rebuild bool
	masked  []string
	// changed is also set by a difference that needs no more than noting.
	changed bool
}

const loadAnew = "put it back, or copy the file to a new feed name and load the source into that"

// reshape refuses, with a *project.Error, a change that would lose data.
func reshape(feed *project.Feed, have control.Shape) (reshaping, error) {
	r := reshaping{shape: shapeOf(feed)}
	r.shape.Since = have.Since
	refuse := func(path, format string, args ...any) (reshaping, error) {
		return r, &project.Error{At: feed.At(path), Message: fmt.Sprintf(format, args...)}
	}
	switch {
	case !slices.Equal(have.Key, r.shape.Key):
		return refuse("key", "DW's rows were checked against the key %v; %s", have.Key, loadAnew)
	case have.Time != feed.Time:
		return refuse("time", "DW's rows are dated by %q; %s", have.Time, loadAnew)
	case have.Timezone != r.shape.Timezone:
		return refuse("", "DW's rows were read in the time zone %s; put `timezone` back, or load the sources into a project of a new name", have.Timezone)
	}
	r.rebuild = !slices.Equal(have.Index, feed.Index)
	for _, old := range have.Fields {
		if _, err := feed.Field(old.Name); err == nil {
			continue
		}
		r.rebuild = true
		if !slices.Contains(feed.AllowLoss, old.Name) {
			return refuse("columns", "removing the column %q would lose its history; keep it with `optional: true`, or agree with `allow_loss: [%[1]s]`", old.Name)
		}
	}
	for i := range r.shape.Fields {
		field := &r.shape.Fields[i]
		at := slices.IndexFunc(have.Fields, func(old project.Field) bool { return old.Name == field.Name })
		if at < 0 {
			field.Required = false // the old rows read null
			r.added = append(r.added, *field)
			continue
		}
		old := have.Fields[at]
		field.Required = field.Required && old.Required
		if !holds(field, &old) {
			return refuse("columns", "DW has %q as %s, and %s cannot hold every such value; %s",
				old.Name, old.TypeText(), field.TypeText(), wayToWiden(field, &old))
		}
		if field.Masked() && !old.Masked() {
			r.masked = append(r.masked, field.Name)
			if !slices.Contains(feed.AllowLoss, field.Name) {
				return refuse("columns", "DW has %q in clear, and masking it cannot be taken back; agree with `allow_loss: [%[1]s]`", field.Name)
			}
		}
		if old.Masked() && field.Mask.Kind != old.Mask.Kind && !slices.Contains(feed.AllowLoss, field.Name) {
			return refuse("columns", "DW has %q under `mask: %s`, so one value would read otherwise in old rows than in new ones; agree with `allow_loss: [%[1]s]`", field.Name, old.Mask.Kind)
		}
		r.rebuild = r.rebuild || len(r.masked) > 0 || columnDefinition(field, feed.Zone) != columnDefinition(&old, feed.Zone)
		r.changed = r.changed || field.Precision != old.Precision || field.Mask.Kind != old.Mask.Kind
	}
	sameOrder := slices.EqualFunc(have.Fields, r.shape.Fields, func(old, field project.Field) bool { return old.Name == field.Name })
	r.changed = r.changed || r.rebuild || !sameOrder
	return r, nil
}

// holds tells whether every value of the old type is a value of the new one.
func holds(field, old *project.Field) bool {
	const intDigits = 19
	switch {
	case field.Type == project.Decimal && old.Type == project.Decimal:
		return field.Scale >= old.Scale && field.Precision-field.Scale >= old.Precision-old.Scale
	case field.Type == project.Decimal && old.Type == project.Int:
		return field.Precision-field.Scale >= intDigits
	}
	return field.Type == old.Type
}

func wayToWiden(field, old *project.Field) string {
	if widest := (project.Field{Type: project.Decimal, Scale: field.Scale, Precision: 38}); field.Type == project.Decimal && holds(&widest, old) {
		return "give it `precision: 38`"
	}
	return "put the type back, or read the same source column under a new `name`"
}
