package project

import "slices"

// Hierarchies lists the dictionaries that arrange the values of a column, in whichever feed: those that have it as their
// key, that a feed looks it up in, or that a KPI names for it.
func (p *Project) Hierarchies(column string) (found []*Feed) {
	add := func(dictionary *Feed) {
		if dictionary != nil && !slices.Contains(found, dictionary) {
			found = append(found, dictionary)
		}
	}
	for _, feed := range p.Feeds {
		if node := feed.NodeField(); node != nil && node.Name == column {
			add(feed)
		}
		add(feed.hierarchyOf(column))
	}
	for _, k := range p.KPIs {
		if at := slices.IndexFunc(k.Dimensions, func(d *Dimension) bool { return d.Name == column }); at >= 0 {
			add(k.Dimensions[at].Hierarchy)
		}
	}
	return found
}

// hierarchyOf is the one in which the feed looks a column up, or nil.
func (f *Feed) hierarchyOf(column string) *Feed {
	for _, lookup := range slices.Backward(f.Lookups) {
		if node := lookup.Dictionary.NodeField(); node != nil && slices.Contains(lookup.Match, Pair{column, node.Name}) {
			return lookup.Dictionary
		}
	}
	return nil
}
