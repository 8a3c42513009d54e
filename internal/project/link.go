package project

import (
	"slices"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

// linkFeeds ties feeds to their dictionaries and models to their inputs, and puts each after those.
func (p *Project) linkFeeds() []*document {
	all := p.Feeds
	p.Feeds = nil
	linked := map[*Feed]bool{}
	var visit func(f *Feed, trail []*Feed) bool
	visit = func(f *Feed, trail []*Feed) bool {
		if sound, visited := linked[f]; visited {
			return sound
		}
		sound, trail := true, append(trail, f)
		refer := func(path string, kind message.Code, name string) *Feed {
			ofKind := slices.DeleteFunc(slices.Clone(all), func(other *Feed) bool { return other.Dictionary != (kind == "noun.dictionary") })
			other, err := find(kind, name, ofKind, func(other *Feed) string { return other.Name })
			switch {
			case err != nil && f.Gathered():
				f.document.fail(path, "branch.lookup_not_here", "cause", err)
			case err != nil:
				f.document.add(path, err)
			case slices.Contains(trail, other):
				f.document.fail(path, "lookup.cycle", "feed", f.Name, "other", name)
			default:
				sound = visit(other, trail) && sound
			}
			return other
		}
		if f.From != "" {
			f.Base = refer("from", "noun.dictionary", f.From)
		}
		for i, lookup := range f.Lookups {
			lookup.Dictionary = refer(item("lookups", i)+"."+lookup.Kind(), lookup.Noun(), lookup.Name)
		}
		if f.Model != nil && p.describer != nil {
			p.findInputs(f, all, trail)
		}
		for _, input := range f.Inputs() {
			sound = visit(input, trail) && sound
		}
		p.Feeds = append(p.Feeds, f)
		switch {
		case !sound || len(f.document.faults) > 0:
		case f.Model == nil:
			if p.link(f); f.undescribed() {
				f.document.faults = nil // they are told once the columns are known
			}
		case p.describer != nil:
			p.linkModel(f)
		}
		linked[f] = sound && len(f.document.faults) == 0
		return linked[f]
	}
	for _, f := range all {
		visit(f, nil)
	}
	for _, f := range all {
		p.inheritRetention(f)
	}
	return nil
}

// Needs lists the dictionaries and master feeds that the feed's rows are made with.
func (f *Feed) Needs() []*Feed {
	var needs []*Feed
	if f.Base != nil {
		needs = append(needs, f.Base)
	}
	for _, lookup := range f.Lookups {
		needs = append(needs, lookup.Dictionary)
	}
	return needs
}

// ComesAlong tells whether the feed is brought up to date before whatever looks it up or reads it, which waits if that fails.
func (f *Feed) ComesAlong() bool { return f.Dictionary || f.Model != nil }

func (p *Project) link(f *Feed) {
	if f.Base != nil {
		f.inherit()
	}
	p.checkDated(f)
	f.gatherFields()
	f.checkHistory()
	f.checkVersion()
	if f.Gathered() {
		p.gather(f)
	}
	if f.Dictionary {
		f.checkEntries()
	}
	for i, lookup := range f.Lookups {
		f.checkMatch(item("lookups", i)+".match", lookup)
		f.checkMoment(item("lookups", i), lookup)
	}
	f.checkSurrogate()
	f.orderSteps()
	f.checkDerivedMasks()
	f.checkLayout()
	p.checkKind(f)
	f.checkPolled()
	p.checkTableSource(f)
	f.checkStream()
	p.checkDrop(f)
	f.Expect.check(f)
	dated := slices.IndexFunc(f.Fields, func(field *Field) bool { return field.Type.Temporal() })
	if f.Time == "" && dated >= 0 && !f.Dictionary {
		p.warn(f.At("columns"), "feed.time_missing", "column", f.Fields[dated].Name)
	}
}

func (f *Feed) gatherFields() {
	add := func(path string, field *Field) {
		if slices.ContainsFunc(f.Fields, func(other *Field) bool { return other.Name == field.Name }) {
			f.document.fail(path, "column.repeated", "column", field.Name)
		}
		f.Fields = append(f.Fields, field)
	}
	for i, column := range f.Columns {
		add(item("columns", i), &column.Field)
	}
	for i, lookup := range f.Lookups {
		path := item("lookups", i) + ".take"
		for _, take := range lookup.Take {
			f.document.checkName(path, "noun.column", take.Ours)
			theirs, err := lookup.Dictionary.Field(take.Theirs)
			if err != nil {
				f.document.fail(path, "lookup.invalid", "target", lookup.title(), "cause", err)
				continue
			}
			add(path, &Field{Name: take.Ours, Type: theirs.Type, Scale: theirs.Scale, Precision: theirs.Precision})
		}
	}
	for i, derive := range f.Derive {
		add(item("derive", i), &derive.Field)
	}
	if f.Surrogate != "" {
		add("surrogate", &Field{Name: f.Surrogate, Type: coltype.Int})
	}
}

// checkLayout covers the key, the time and the index.
func (f *Feed) checkLayout() {
	d := f.document
	each := func(key string, names []string, do func(*Field)) {
		for i, name := range names {
			field, err := f.Field(name)
			switch {
			case err != nil:
				d.add(item(key, i), err)
			case slices.Contains(names[:i], name):
				d.fail(item(key, i), "feed.column_named_twice", "key", key, "column", name)
			default:
				do(field)
			}
		}
	}
	each("key", f.Key, func(field *Field) { field.Required = true })
	each("index", f.Index, func(*Field) {})
	if f.Time != "" {
		each("time", []string{f.Time}, func(field *Field) {
			field.Required = true
			if !field.Type.Temporal() {
				d.fail("time", "feed.time_not_temporal", "column", field.Name, "type", field.Type)
			}
		})
	}
}
