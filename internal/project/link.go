package project

import (
	"fmt"
	"slices"
	"strings"
)

// linkFeeds ties feeds to their dictionaries, and puts each after those that it looks up.
func (p *Project) linkFeeds() []*document {
	all := p.Feeds
	dictionaries := slices.DeleteFunc(slices.Clone(all), func(f *Feed) bool { return !f.Dictionary })
	p.Feeds = nil
	var visit func(f *Feed, trail []*Feed) bool
	visit = func(f *Feed, trail []*Feed) bool {
		if slices.Contains(p.Feeds, f) {
			return len(f.document.faults) == 0
		}
		sound, trail := true, append(trail, f)
		for i, lookup := range f.Lookups {
			path := item("lookups", i) + ".dictionary"
			var err error
			lookup.Dictionary, err = find("dictionary", lookup.Name, dictionaries, func(d *Feed) string { return d.Name })
			switch {
			case err != nil:
				f.document.fail(path, "%v", err)
			case slices.Contains(trail, lookup.Dictionary):
				f.document.fail(path, "dictionaries %q and %q look each other up in a circle", f.Name, lookup.Name)
			default:
				sound = visit(lookup.Dictionary, trail) && sound
			}
		}
		p.Feeds = append(p.Feeds, f)
		if sound && len(f.document.faults) == 0 {
			p.link(f)
		}
		return sound && len(f.document.faults) == 0
	}
	for _, f := range all {
		visit(f, nil)
	}
	return nil
}

func (p *Project) link(f *Feed) {
	f.gatherFields()
	for i, lookup := range f.Lookups {
		f.checkMatch(item("lookups", i)+".match", lookup)
	}
	f.orderSteps()
	f.checkLayout()
	dated := slices.IndexFunc(f.Fields, func(field *Field) bool { return field.Type.Temporal() })
	if f.Time == "" && dated >= 0 && !f.Dictionary {
		p.warn(f.At("columns"), fmt.Sprintf(
			"there is no `time`, so rows are dated by when they were loaded; add `time: %s` if that is meant", f.Fields[dated].Name))
	}
	if f.Retention != nil {
		p.warn(f.At("retention"), noRetention)
	}
}

func (f *Feed) gatherFields() {
	add := func(path string, field *Field) {
		if _, err := f.Field(field.Name); err == nil {
			f.document.fail(path, "there are two columns named %q; `take` can rename one: {new_name: %s}", field.Name, field.Name)
		}
		f.Fields = append(f.Fields, field)
	}
	for i, column := range f.Columns {
		add(item("columns", i), &column.Field)
	}
	for i, lookup := range f.Lookups {
		path := item("lookups", i) + ".take"
		for _, take := range lookup.Take {
			f.document.checkName(path, "column", take.Ours)
			theirs, err := lookup.Dictionary.Field(take.Theirs)
			if err != nil {
				f.document.fail(path, "dictionary %q: %v", lookup.Name, err)
				continue
			}
			add(path, &Field{Name: take.Ours, Type: theirs.Type, Scale: theirs.Scale, Precision: theirs.Precision})
		}
	}
	for i, derive := range f.Derive {
		add(item("derive", i), &derive.Field)
	}
}

// checkMatch demands the dictionary's whole key, so that no lookup can multiply rows.
func (f *Feed) checkMatch(path string, lookup *Lookup) {
	d, key := f.document, lookup.Dictionary.Key
	lacking := slices.Clone(key)
	for _, pair := range lookup.Match {
		if !slices.Contains(key, pair.Theirs) {
			d.fail(path, "dictionary %q: %s", lookup.Name, Unknown("key column", pair.Theirs, key))
			return
		}
		lacking = slices.DeleteFunc(lacking, func(name string) bool { return name == pair.Theirs })
		ours, err := f.Field(pair.Ours)
		if err != nil {
			d.fail(path, "%v", err)
			continue
		}
		theirs, _ := lookup.Dictionary.Field(pair.Theirs)
		if ours.Type != theirs.Type && (!ours.Type.Exact() || !theirs.Type.Exact()) {
			d.fail(path, "%q is a %s, but %q of dictionary %q is a %s; give both one type",
				ours.Name, ours.Type, theirs.Name, lookup.Name, theirs.Type)
		}
		if theirs.Masked() && theirs.Mask.Kind != MaskHash {
			d.fail(path, "%q of dictionary %q is masked, and only `mask: hash` can still be matched", theirs.Name, lookup.Name)
		}
	}
	if len(lacking) > 0 {
		d.fail(path, "`match` must cover the key of dictionary %q, and lacks %s", lookup.Name, strings.Join(lacking, ", "))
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
				d.fail(item(key, i), "%v", err)
			case slices.Contains(names[:i], name):
				d.fail(item(key, i), "`%s` names %q twice", key, name)
			default:
				do(field)
			}
		}
	}
	each("key", f.Key, func(field *Field) { field.Required = true })
	each("index", f.Index, func(*Field) {})
	if f.Time != "" {
		each("time", []string{f.Time}, func(field *Field) {
			if field.Required = true; !field.Type.Temporal() {
				d.fail("time", "`time` must be a date or a datetime, and %q is a %s", field.Name, field.Type)
			}
		})
	}
}
