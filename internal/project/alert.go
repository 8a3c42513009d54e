package project

import "slices"

// Alert is a bound that tells people, and never holds a batch.
type Alert struct {
	Name  string `yaml:"name"`
	Label string `yaml:"label"`
	Bound `yaml:",inline"`
	// Periods is how many in a row must be past the threshold.
	Periods int `yaml:"periods"`
	// Notify is the project's channels, unless the file names others.
	Notify []*Destination `yaml:"notify"`

	// organisations has, for a dictionary of addresses, the place in By of the dimension that holds its keys.
	organisations map[*Feed]int
}

const maxAlertPeriods = 1000

// Organisation picks from a group's values the key of a destination's address. It is empty for one that has only one address.
func (a *Alert) Organisation(to *Destination, group []string) string {
	if !to.ByOrganisation() {
		return ""
	}
	return group[a.organisations[to.Dictionary]]
}

func (k *KPI) checkAlerts(p *Project) {
	for i, a := range k.Alerts {
		if path := item("alerts", i); a == nil {
			k.document.fail(path, "yaml.empty_item")
		} else if slices.ContainsFunc(k.Alerts[:i], func(other *Alert) bool { return other != nil && other.Name == a.Name }) {
			k.document.fail(path, "alert.name_repeated", "name", a.Name)
		} else {
			a.check(p, k, path)
		}
	}
}

func (a *Alert) check(p *Project, k *KPI, path string) {
	d := k.document
	d.checkName(path, "noun.alert", a.Name)
	a.Bound.check(k, path)
	if len(slices.Compact(slices.Sorted(slices.Values(a.By)))) < len(a.By) {
		d.fail(path+".by", "alert.dimension_repeated")
	}
	if a.Periods < 0 || a.Periods > maxAlertPeriods {
		d.fail(path+".periods", "alert.periods_invalid", "limit", maxAlertPeriods)
	}
	a.Periods = max(a.Periods, 1)
	p.checkDestinations(d, path+".notify", a.Notify, len(a.By) > 0)
	if a.Notify == nil {
		for _, c := range p.Notify {
			a.Notify = append(a.Notify, &Destination{Connection: c.Connection, Format: c.Format, From: c.From, To: c.To})
		}
	}
	a.organisations = map[*Feed]int{}
	for _, to := range a.Notify {
		if len(d.faults) > 0 || !to.ByOrganisation() {
			continue
		}
		at := slices.IndexFunc(a.By, func(name string) bool {
			dimension, _ := k.Dimension(name) // the bound has checked it
			return dimension.Hierarchy == to.Dictionary || p.DictionaryOf(k.Feed, name) == to.Dictionary || name == to.Dictionary.Key[0]
		})
		if a.organisations[to.Dictionary] = max(at, 0); at < 0 && len(a.By) > 1 {
			d.fail(path+".by", "alert.organisation_unclear", "dictionary", to.Dictionary.Name)
		}
	}
}
