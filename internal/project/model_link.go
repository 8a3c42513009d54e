package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project/usersql"
)

// Describer has ClickHouse read the queries of models. A fault in a query is an *Error.
type Describer interface {
	// Tables lists the names that a model's query reads. Those in doubt may also be columns.
	Tables(model *Feed) (certain, inDoubt []string, err error)
	// Columns gives those of the query's result. The model's inputs have theirs.
	Columns(model *Feed) ([]*Field, error)
}

// Partial tells whether the project has models, and was read without a Describer. It then has only its
// settings and the sources of its feeds: no KPIs, no jobs, and no columns that come from a model.
func (p *Project) Partial() bool { return p.describer == nil && len(p.Models()) > 0 }

// undescribed tells whether some of a feed's columns are unknown in a partial project.
func (f *Feed) undescribed() bool {
	return f.Model != nil && f.Fields == nil || slices.ContainsFunc(f.Needs(), (*Feed).undescribed)
}

// findInputs ties a model to what its query reads. Trail has the definitions that wait for it, and itself.
func (p *Project) findInputs(f *Feed, all, trail []*Feed) {
	d, m := f.document, f.Model
	certain, inDoubt, err := p.describer.Tables(f)
	if err != nil {
		d.faults = append(d.faults, err)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(certain, inDoubt)))) {
		input, err := find("noun.model_input", name, all, func(other *Feed) string { return other.Name })
		switch at := slices.Index(trail, input); {
		case (err != nil || at >= 0) && !slices.Contains(certain, name):
		case err != nil:
			d.faults = append(d.faults, &Error{At: m.LineOf(name), Cause: err})
		case at >= 0:
			var circle []string
			for _, member := range trail[at:] {
				circle = append(circle, member.Name)
			}
			d.faults = append(d.faults, Fault(m.LineOf(name), "model.cycle", "models", strings.Join(append(circle, name), " → ")))
		default:
			m.Inputs = append(m.Inputs, input)
		}
	}
}

// linkModel gives a model the columns of its query, and checks its settings against them.
func (p *Project) linkModel(f *Feed) {
	d := f.document
	fields, err := p.describer.Columns(f)
	if err != nil {
		d.faults = append(d.faults, err)
		return
	}
	for _, field := range fields {
		// ClickHouse keeps the table in the name of a column that both sides of a join have.
		column := &Column{Field: *field, From: []string{field.Name}, Optional: true, At: f.Model.LineOf(field.Name)}
		if table, name, _ := strings.Cut(field.Name, "."); namePattern.MatchString(table) && namePattern.MatchString(name) {
			column.Name = name
		}
		if !namePattern.MatchString(column.Name) {
			d.faults = append(d.faults, Fault(f.Model.LineOf(usersql.Token.FindString(field.Name)), "model.column_unnamed", "column", field.Name))
		} else if f.Declares(column.Name) {
			d.faults = append(d.faults, Fault(column.At, "model.column_repeated", "column", column.Name))
		}
		f.Columns, f.Fields = append(f.Columns, column), append(f.Fields, &column.Field)
	}
	if len(d.faults) > 0 {
		return
	}
	for i, described := range f.Model.columns {
		if column, err := find("noun.column", described.Name, f.Columns, func(c *Column) string { return c.Name }); err != nil {
			d.add(item("columns", i), err)
		} else {
			column.Meaning = described.Meaning
		}
	}
	f.checkLayout()
	// A group may be that of the rows without a value, so a model's key may have nulls.
	for i, field := range fields {
		f.Fields[i].Required = field.Required || f.Fields[i].Name == f.Time
	}
	f.checkIncremental()
	for i, example := range f.Model.Examples {
		example.check(f, item("examples", i))
	}
}

func (f *Feed) checkIncremental() {
	d := f.document
	if len(f.Model.Incremental) > 0 && f.Time == "" {
		d.fail("incremental", "model.incremental_needs_time")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Model.Incremental)) {
		switch input, err := f.input(name); {
		case err != nil:
			d.add("incremental."+name, err)
		case input.Time == "" || input.Dictionary || input.Load == SCD2:
			d.fail("incremental."+name, "model.input_not_daily", "input", name)
		}
	}
}

func (f *Feed) input(name string) (*Feed, error) {
	return find("noun.input", name, f.Inputs(), func(input *Feed) string { return input.Name })
}
