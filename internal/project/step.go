package project

import (
	"slices"
	"strings"
)

// Step is one thing done to a row in SQL: a *Filter, *Deletion, *Rule, *Lookup or *Derive.
type Step interface {
	// Needs lists names that may be columns which the step reads.
	Needs() []string
	// Gives lists the columns that the step adds.
	Gives() []string
}

// Filter sets aside the rows for which Keep is false.
type Filter struct{ Keep Expression }

// Deletion sets aside the rows that mark the end of their key's history.
type Deletion struct{ When Expression }

// Rule rejects the rows for which Check is false.
type Rule struct {
	Name    string     `yaml:"name"`
	Check   Expression `yaml:"check"`
	Message string     `yaml:"message"`

	Description string `yaml:"description" json:"-"`
}

// Derive computes a column.
type Derive struct {
	Field   `yaml:",inline"`
	Meaning `yaml:",inline"`
	SQL     Expression `yaml:"sql"`
	Round   bool       `yaml:"round"`

	// harmless is set by `mask: none`, which says that the value gives nothing masked away.
	harmless bool
}

// Needs implements Step.
func (f *Filter) Needs() []string { return f.Keep.Names() }

// Gives implements Step.
func (f *Filter) Gives() []string { return nil }

// Needs implements Step.
func (d *Deletion) Needs() []string { return d.When.Names() }

// Gives implements Step.
func (d *Deletion) Gives() []string { return nil }

// Needs implements Step.
func (r *Rule) Needs() []string { return r.Check.Names() }

// Gives implements Step.
func (r *Rule) Gives() []string { return nil }

// Needs implements Step.
func (d *Derive) Needs() []string { return d.SQL.Names() }

// Gives implements Step.
func (d *Derive) Gives() []string { return []string{d.Name} }

func (f *Feed) checkSteps() {
	d := f.document
	if !f.Deleted.Empty() {
		f.Deleted.check(d, "deleted")
		f.Steps = append(f.Steps, &Deletion{f.Deleted})
	}
	if !f.Filter.Empty() {
		f.Filter.check(d, "filter")
		f.Steps = append(f.Steps, &Filter{f.Filter})
	}
	for i, rule := range f.Rules {
		path := item("rules", i)
		d.checkName(path+".name", "noun.rule", rule.Name)
		if slices.ContainsFunc(f.Rules[:i], func(r *Rule) bool { return r.Name == rule.Name }) {
			d.fail(path+".name", "feed.rule_repeated", "rule", rule.Name)
		}
		rule.Check.check(d, path+".check")
		f.Steps = append(f.Steps, rule)
	}
	for i, lookup := range f.Lookups {
		f.checkLookup(item("lookups", i), lookup)
		f.Steps = append(f.Steps, lookup)
	}
	for i, derive := range f.Derive {
		if derive.Mask.Kind == maskNone {
			derive.Mask, derive.harmless = Mask{}, true
		}
		derive.check(d, item("derive", i))
		derive.SQL.check(d, item("derive", i)+".sql")
		f.Steps = append(f.Steps, derive)
	}
}

// orderSteps runs each step as early as its columns allow. The filter and the rules come first,
// so that they can shield a derivation from the rows on which it would fail.
func (f *Feed) orderSteps() {
	waiting := f.Steps
	f.Steps = nil
	blocked := func(step Step) bool {
		return slices.ContainsFunc(waiting, func(other Step) bool { return Serves(other, step) })
	}
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, func(step Step) bool { return !blocked(step) })
		if next < 0 {
			var names []string
			for _, step := range waiting {
				names = append(names, step.Gives()...)
			}
			f.document.fail("derive", "column.cycle", "columns", strings.Join(names, ", "))
			return
		}
		f.Steps = append(f.Steps, waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
	}
}

// Serves tells whether one step gives a column that another needs.
func Serves(giver, taker Step) bool {
	needs := taker.Needs()
	return slices.ContainsFunc(giver.Gives(), func(name string) bool { return slices.Contains(needs, name) })
}

// SourcesOf lists some columns, and those from which they are looked up or derived.
func (f *Feed) SourcesOf(columns []string) []string {
	names := slices.Clone(columns)
	for _, step := range slices.Backward(f.Steps) {
		if slices.ContainsFunc(step.Gives(), func(name string) bool { return slices.Contains(names, name) }) {
			names = append(names, step.Needs()...)
		}
	}
	return names
}
