package project

import (
	"cmp"
	"slices"
)

func (f *Feed) checkLabel() {
	if f.LabelColumn == "" {
		return
	}
	if _, err := f.Field(f.LabelColumn); err != nil {
		f.document.add("label_column", err)
	} else if len(f.Key) != 1 {
		f.document.fail("label_column", "dictionary.label_needs_key")
	}
}

// DictionaryOf finds the dictionary whose keys a column holds, or gives nil. It follows the feed's lookups and a model's
// inputs, and then takes the only dictionary whose key has the column's name.
func (p *Project) DictionaryOf(feed *Feed, column string) *Feed {
	if dictionary := feed.linkedTo(column); dictionary != nil {
		return dictionary
	}
	if slices.Equal(feed.Key, []string{column}) {
		return nil
	}
	return p.DictionaryKeyedBy(column)
}

// DictionaryKeyedBy finds the only dictionary whose key has a column's name, or gives nil.
func (p *Project) DictionaryKeyedBy(column string) *Feed {
	named := slices.DeleteFunc(slices.Clone(p.Feeds), func(f *Feed) bool { return !f.Dictionary || !slices.Equal(f.Key, []string{column}) })
	if len(named) != 1 {
		return nil
	}
	return named[0]
}

// LabelsOf is DictionaryOf for a column whose codes have labels to show beside them. A dictionary's own key has them in its row.
func (p *Project) LabelsOf(feed *Feed, column string) *Feed {
	dictionary := p.DictionaryOf(feed, column)
	if dictionary == nil || dictionary.LabelColumn == "" || feed.lacks(column) || dictionary == feed && column == feed.Key[0] {
		return nil
	}
	return dictionary
}

// DictionaryOfDimension is DictionaryOf for one of a KPI's dimensions. Its hierarchy comes first.
func (p *Project) DictionaryOfDimension(k *KPI, name string) *Feed {
	d, err := k.Dimension(name)
	if err != nil {
		return nil
	}
	return cmp.Or(d.Hierarchy, p.DictionaryOf(k.Feed, name))
}

func (f *Feed) linkedTo(column string) *Feed {
	if f.Dictionary && len(f.Key) == 1 && (column == f.Key[0] || column == f.Parent) {
		return f
	}
	for _, lookup := range f.Lookups {
		if len(lookup.Match) == 1 && lookup.Match[0].Ours == column && lookup.Dictionary.Dictionary {
			return lookup.Dictionary
		}
	}
	for _, lookup := range f.Lookups {
		if at := slices.Index(lookup.Take.Ours(), column); at >= 0 {
			return lookup.Dictionary.linkedTo(lookup.Take[at].Theirs)
		}
	}
	for _, input := range f.Inputs() {
		if dictionary := input.linkedTo(column); dictionary != nil {
			return dictionary
		}
	}
	return nil
}

// HeadingOf is the label that a KPI or a feed among some gives a column, or else the column's name.
func (p *Project) HeadingOf(feeds []*Feed, column string) string {
	for _, k := range p.KPIs {
		if at := slices.IndexFunc(k.Dimensions, func(d *Dimension) bool { return d.Name == column && d.Label != "" }); at >= 0 && slices.Contains(feeds, k.Feed) {
			return k.Dimensions[at].Label
		}
	}
	for _, feed := range feeds {
		if at := slices.IndexFunc(feed.Columns, func(c *Column) bool { return c.Name == column && c.Label != "" }); at >= 0 {
			return feed.Columns[at].Label
		}
	}
	return column
}
