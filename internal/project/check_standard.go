package project

import (
	"maps"
	"slices"
)

// StandardTable is what a table must be like.
type StandardTable struct {
	Name        string           `yaml:"name"`
	Columns     []StandardColumn `yaml:"columns"`
	PrimaryKey  []string         `yaml:"primary_key,omitempty,flow"`
	ForeignKeys []ForeignKey     `yaml:"foreign_keys,omitempty"`
}

// StandardColumn has its type in the database's own words.
type StandardColumn struct {
	Name     string `yaml:"name"`
	Type     string `yaml:"type"`
	Required bool   `yaml:"required,omitempty"`
}

// ForeignKey ties some columns to those of another table.
type ForeignKey struct {
	Columns    []string `yaml:"columns,flow"`
	Table      string   `yaml:"table"`
	References []string `yaml:"references,flow"`
}

// CodeTable is a table that must have a dictionary's entries, and no others.
type CodeTable struct {
	Table      string `yaml:"table"`
	Dictionary string `yaml:"dictionary"`
	// Columns has the table's name for a dictionary's column, where that is another.
	Columns map[string]string `yaml:"columns"`

	Standard *Feed `yaml:"-"`
}

// Mapping is a table, or a dictionary, that takes old codes to new ones.
type Mapping struct {
	Table      string `yaml:"table"`
	Dictionary string `yaml:"dictionary"`
	Old        string `yaml:"old"`
	New        string `yaml:"new"`
	// To names the dictionary whose keys are the new codes.
	To string `yaml:"to"`
	// Used has each TABLE.COLUMN that holds old codes.
	Used []string `yaml:"used"`

	Own, Standard *Feed `yaml:"-"`
}

func (c *Check) checkStandard(p *Project, d *document) {
	dictionary := func(path, name string, columns ...string) *Feed {
		feed, err := p.Feed(name)
		for i := 0; err == nil && i < len(columns); i++ {
			_, err = feed.Field(columns[i])
		}
		if err != nil {
			d.add(path, err)
		} else if !feed.Dictionary || feed.Masked() {
			d.fail(path, "check.needs_plain_dictionary", "name", name)
		}
		return feed
	}
	for i, t := range c.Tables {
		if t.Name == "" || slices.ContainsFunc(t.Columns, func(c StandardColumn) bool { return c.Name == "" || c.Type == "" }) {
			d.fail(item("tables", i), "check.table_incomplete")
		}
	}
	for i, codes := range c.Codes {
		codes.Standard = dictionary(item("codes", i), codes.Dictionary, slices.Collect(maps.Keys(codes.Columns))...)
		if codes.Table == "" {
			d.fail(item("codes", i), "check.code_table_missing")
		}
	}
	for i, m := range c.Mappings {
		path := item("mappings", i)
		if (m.Table == "") == (m.Dictionary == "") || m.Old == "" || m.New == "" {
			d.fail(path, "check.mapping_incomplete")
		} else if m.Dictionary != "" {
			m.Own = dictionary(path, m.Dictionary, m.Old, m.New)
		}
		if m.Standard = dictionary(path+".to", m.To); m.Standard != nil && len(m.Standard.Key) != 1 {
			d.fail(path+".to", "check.codes_not_key", "dictionary", m.To)
		}
	}
}
