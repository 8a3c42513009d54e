package project

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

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

func (c *Check) checkPeriods(d *document) {
	names := map[string]bool{}
	for i, period := range c.Periods {
		path := item("periods", i)
		first, noFirst := time.Parse("2006-1-2", period.From)
		last, noLast := time.Parse("2006-1-2", cmp.Or(period.To, "2261-12-31"))
		period.First, period.Last = first, last
		if noFirst != nil || noLast != nil || last.Before(first) || first.Year() < 1900 || last.Year() > 2261 {
			d.fail(path, "check.period_invalid")
		} else if period.Name == "" || names[period.Name] {
			d.fail(path, "check.period_name_invalid")
		}
		names[period.Name] = true
	}
	written := slices.Clone(c.Periods)
	slices.SortStableFunc(c.Periods, func(a, b *Period) int { return a.First.Compare(b.First) })
	for i := 1; i < len(c.Periods) && len(d.faults) == 0; i++ {
		before, period := c.Periods[i-1], c.Periods[i]
		path, next := item("periods", slices.Index(written, period)), before.Last.AddDate(0, 0, 1)
		if period.First.Before(next) {
			d.fail(path, "check.periods_overlap", "first", before.Name, "second", period.Name)
		} else if period.First.After(next) {
			d.fail(path, "check.periods_gap", "from", next.Format(time.DateOnly), "to", period.First.AddDate(0, 0, -1).Format(time.DateOnly), "before", before.Name, "after", period.Name)
		}
	}
}

func (c *Check) checkRules(p *Project, d *document) {
	names := map[string]bool{}
	for i, rule := range c.Rules {
		path := item("rules", i)
		d.checkName(path+".name", "noun.rule", rule.Name)
		if names[rule.Name] {
			d.fail(path+".name", "check.rule_repeated", "rule", rule.Name)
		}
		names[rule.Name] = true
		rule.Find.check(d, path+".find")
		var err error
		if rule.Feed, err = p.Feed(rule.FeedName); err != nil {
			d.add(path+".feed", err)
			continue
		}
		for name, value := range rule.Fix {
			at := fmt.Sprintf("%s.fix.%s", path, name)
			if field, err := rule.Feed.Field(name); err != nil {
				d.add(at, err)
			} else if !rule.Feed.Declares(name) || field.Masked() || rule.Feed.Dictionary || value == nil {
				d.fail(at, "check.fix_invalid")
			} else {
				value.check(d, at)
			}
		}
	}
}
