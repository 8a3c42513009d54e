package project

import (
	"cmp"
	"slices"
)

// HasSpans tells whether a dictionary's entries, or a history's versions, each hold for a span of time.
func (f *Feed) HasSpans() bool { return f.ValidFrom != "" || f.ValidTo != "" }

// Identity lists the columns that tell rows apart: the key, and one end of a dated entry.
func (f *Feed) Identity() []string {
	switch {
	case !f.Dictionary:
	case f.ValidFrom != "":
		return append(slices.Clone(f.Key), f.ValidFrom)
	case f.ValidTo != "":
		return append(slices.Clone(f.Key), f.ValidTo)
	}
	return f.Key
}

// endless are the ways in which business systems write that an entry has no end.
var endless = []string{"9999-12-31", "9999/12/31", "99991231", "9999-12-31 00:00:00", "9999-12-31 23:59:59"}

func (f *Feed) refuseDictionaryKeys() {
	keys := []string{"rows", "from", "valid_from", "valid_to", "parent", "label_column"}
	for i, given := range []bool{f.Rows != nil, f.From != "", f.ValidFrom != "", f.ValidTo != "", f.Parent != "", f.LabelColumn != ""} {
		if given {
			f.document.fail(keys[i], "dictionary.key_misplaced", "key", keys[i])
		}
	}
}

// inherit gives a dictionary the columns, and by default the key, of the one that it is built from.
func (f *Feed) inherit() {
	base := f.Base
	for _, field := range base.Fields {
		if field.Masked() && slices.Contains(base.Key, field.Name) {
			f.document.fail("from", "dictionary.key_masked", "dictionary", base.Name)
		}
		column := &Column{Field: *field, From: []string{field.Name}, Trim: new(false), At: f.At("from")}
		column.Mask = Mask{}
		f.Columns = append(f.Columns, column)
	}
	if f.Key == nil {
		f.Key, f.ValidFrom, f.ValidTo, f.Parent = base.Key, base.ValidFrom, base.ValidTo, base.Parent
		f.LabelColumn = cmp.Or(f.LabelColumn, base.LabelColumn)
	}
}

// checkEntries covers a dictionary's dates and its hierarchy.
func (f *Feed) checkEntries() {
	d := f.document
	f.Key = slices.DeleteFunc(slices.Clone(f.Key), func(name string) bool { return name == f.ValidFrom || name == f.ValidTo })
	if len(f.Key) == 0 {
		d.fail("key", "dictionary.dates_need_key")
		return
	}
	for _, end := range []struct{ key, name string }{{"valid_from", f.ValidFrom}, {"valid_to", f.ValidTo}} {
		if end.name != "" {
			f.demandTime(end.key, end.name)
		}
	}
	for _, column := range f.Columns {
		if column.Name == f.ValidTo {
			column.Nulls = append(column.Nulls, endless...)
		}
	}
	if f.checkLabel(); f.Parent == "" {
		return
	}
	parent, err := f.Field(f.Parent)
	if err != nil {
		d.add("parent", err)
	} else if key, err := f.Field(f.Key[0]); err == nil && (len(f.Key) > 1 || key == parent || key.Type != parent.Type || key.Mask != parent.Mask) {
		d.fail("parent", "dictionary.parent_invalid")
	}
}

func (f *Feed) demandTime(path, name string) {
	if field, err := f.Field(name); err != nil {
		f.document.add(path, err)
	} else if !field.Type.Temporal() {
		f.document.fail(path, "dictionary.date_needed", "column", name, "type", field.Type)
	}
}
