package project

import (
	"errors"
	"slices"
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
	return nil, AsUsage(UnknownName("noun.check", name, p.CheckNames()))
}

func (c *Check) check(p *Project, d *document) {
	d.checkName("", "noun.check", c.Name)
	standard, audit := len(c.Tables)+len(c.Codes)+len(c.Mappings) > 0, len(c.Periods)+len(c.Rules) > 0
	_, connected := p.Connections[c.Connection]
	switch {
	case standard == audit:
		d.fail("", "check.kind_unclear")
	case slices.Contains(c.Tables, nil) || slices.Contains(c.Codes, nil) || slices.Contains(c.Mappings, nil) || slices.Contains(c.Periods, nil) || slices.Contains(c.Rules, nil):
		d.fail("", "yaml.empty_item")
	case standard && !connected:
		d.add("connection", UnknownName("noun.connection", c.Connection, p.ConnectionNames()))
	case standard:
		c.checkStandard(p, d)
	case len(c.Periods) == 0 || len(c.Rules) == 0:
		d.fail("", "check.audit_incomplete")
	default:
		c.checkPeriods(d)
		c.checkRules(p, d)
	}
}
