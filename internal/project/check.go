package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Check compares a source database with a standard, or audits stored rows by periods.
type Check struct {
	Description string `yaml:"description,omitempty"`

	Connection string           `yaml:"connection,omitempty"`
	Tables     []*StandardTable `yaml:"tables,omitempty"`
	// Closed makes a difference of each table, column and foreign key that the standard lacks.
	Closed   bool         `yaml:"closed,omitempty"`
	Codes    []*CodeTable `yaml:"codes,omitempty"`
	Mappings []*Mapping   `yaml:"mappings,omitempty"`

	Periods []*Period    `yaml:"periods,omitempty"`
	Rules   []*AuditRule `yaml:"rules,omitempty"`

	Name string `yaml:"-"`
}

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

// Period is a run of days, both ends included, that is audited as one.
type Period struct {
	Name string `yaml:"name"`
	From string `yaml:"from"`
	// To is empty for a last period that is still open.
	To      string `yaml:"to"`
	Changes bool   `yaml:"changes"`

	First, Last time.Time `yaml:"-"`
}

// AuditRule finds faulty rows of a feed, and may say how to mend them.
type AuditRule struct {
	Name        string                 `yaml:"name"`
	Description string                 `yaml:"description"`
	FeedName    string                 `yaml:"feed"`
	Find        Expression             `yaml:"find"`
	Fix         map[string]*Expression `yaml:"fix"`

	Feed *Feed `yaml:"-"`
}

// CheckNames lists the project's checks.
func (p *Project) CheckNames() (names []string) {
	for name := range definitions(p.Dir, "checks") {
		names = append(names, name)
	}
	return names
}

// Check reads a check. That waits until it is needed, since a standard can be long. Its error joins an *Error for each fault.
func (p *Project) Check(name string) (*Check, error) {
	for found, file := range definitions(p.Dir, "checks") {
		if found != name {
			continue
		}
		c := &Check{Name: name}
		d := readDocument(p.Dir, file, c)
		if len(d.faults) == 0 {
			c.check(p, d)
		}
		return c, errors.Join(d.faults...)
	}
	return nil, UsageError(Unknown("check", name, p.CheckNames()))
}

func (c *Check) check(p *Project, d *document) {
	d.checkName("", "check", c.Name)
	standard, audit := len(c.Tables)+len(c.Codes)+len(c.Mappings) > 0, len(c.Periods)+len(c.Rules) > 0
	_, connected := p.Connections[c.Connection]
	switch {
	case standard == audit:
		d.fail("", "a check has either a `connection` with `tables`, `codes` or `mappings`, or else `periods` and `rules`")
	case slices.Contains(c.Tables, nil) || slices.Contains(c.Codes, nil) || slices.Contains(c.Mappings, nil) || slices.Contains(c.Periods, nil) || slices.Contains(c.Rules, nil):
		d.fail("", "a list has an empty item")
	case standard && !connected:
		d.fail("connection", "%s", Unknown("connection", c.Connection, p.ConnectionNames()))
	case standard:
		c.checkStandard(p, d)
	case len(c.Periods) == 0 || len(c.Rules) == 0:
		d.fail("", "an audit needs both `periods` and `rules`")
	default:
		c.checkPeriods(d)
		c.checkRules(p, d)
	}
}

func (c *Check) checkStandard(p *Project, d *document) {
	dictionary := func(path, name string, columns ...string) *Feed {
		feed, err := p.Feed(name)
		for i := 0; err == nil && i < len(columns); i++ {
			_, err = feed.Field(columns[i])
		}
		if err != nil {
			d.fail(path, "%v", err)
		} else if !feed.Dictionary || feed.Masked() {
			d.fail(path, "%q must be a dictionary without masks", name)
		}
		return feed
	}
	for i, t := range c.Tables {
		if t.Name == "" || slices.ContainsFunc(t.Columns, func(c StandardColumn) bool { return c.Name == "" || c.Type == "" }) {
			d.fail(item("tables", i), "a table needs a name, and each of its columns a name and a type")
		}
	}
	for i, codes := range c.Codes {
		if codes.Standard = dictionary(item("codes", i), codes.Dictionary, slices.Collect(maps.Keys(codes.Columns))...); codes.Table == "" {
			d.fail(item("codes", i), "name the code `table`")
		}
	}
	for i, m := range c.Mappings {
		path := item("mappings", i)
		if (m.Table == "") == (m.Dictionary == "") || m.Old == "" || m.New == "" {
			d.fail(path, "a mapping needs a `table` or a `dictionary`, with its columns `old` and `new`")
		} else if m.Dictionary != "" {
			m.Own = dictionary(path, m.Dictionary, m.Old, m.New)
		}
		if m.Standard = dictionary(path+".to", m.To); m.Standard != nil && len(m.Standard.Key) != 1 {
			d.fail(path+".to", "the new codes must be the whole key of %q", m.To)
		}
	}
}

func (c *Check) checkPeriods(d *document) {
	names := map[string]bool{}
	for i, period := range c.Periods {
		path := item("periods", i)
		first, noFirst := time.Parse("2006-1-2", period.From)
		last, noLast := time.Parse("2006-1-2", cmp.Or(period.To, "2261-12-31"))
		if period.First, period.Last = first, last; noFirst != nil || noLast != nil || last.Before(first) || first.Year() < 1900 || last.Year() > 2261 {
			d.fail(path, "a period needs its first day in `from`, such as 2024-01-01, and its last in `to`, unless it is still open")
		} else if period.Name == "" || names[period.Name] {
			d.fail(path, "each period needs a name of its own")
		}
		names[period.Name] = true
	}
	written := slices.Clone(c.Periods)
	slices.SortStableFunc(c.Periods, func(a, b *Period) int { return a.First.Compare(b.First) })
	for i := 1; i < len(c.Periods) && len(d.faults) == 0; i++ {
		before, period := c.Periods[i-1], c.Periods[i]
		path, next := item("periods", slices.Index(written, period)), before.Last.AddDate(0, 0, 1)
		if period.First.Before(next) {
			d.fail(path, "the periods %q and %q overlap", before.Name, period.Name)
		} else if period.First.After(next) {
			d.fail(path, "no period has the days from %s to %s, between %q and %q",
				next.Format(time.DateOnly), period.First.AddDate(0, 0, -1).Format(time.DateOnly), before.Name, period.Name)
		}
	}
}

func (c *Check) checkRules(p *Project, d *document) {
	names := map[string]bool{}
	for i, rule := range c.Rules {
		path := item("rules", i)
		if d.checkName(path+".name", "rule", rule.Name); names[rule.Name] {
			d.fail(path+".name", "there is another rule named %q", rule.Name)
		}
		names[rule.Name] = true
		rule.Find.check(d, path+".find")
		var err error
		if rule.Feed, err = p.Feed(rule.FeedName); err != nil {
			d.fail(path+".feed", "%v", err)
			continue
		}
		for name, value := range rule.Fix {
			at := fmt.Sprintf("%s.fix.%s", path, name)
			if field, err := rule.Feed.Field(name); err != nil {
				d.fail(at, "%v", err)
			} else if !rule.Feed.Declares(name) || field.Masked() || rule.Feed.Dictionary || value == nil {
				d.fail(at, `a fix gives an expression, such as "NULL", for a column that a feed reads from its source and does not mask`)
			} else {
				value.check(d, at)
			}
		}
	}
}
