package service

import (
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/catalogue"
)

// Catalogue describes the feeds and KPIs that are within reach. Where a source lies is for operators alone.
func (a KPIs) Catalogue() (*catalogue.Catalogue, error) {
	if err := a.r.Need(access.Analyst); err != nil {
		return nil, err
	}
	all := catalogue.Of(a.r.Project, a.r.Feeds(), a.askable())
	for i := 0; i < len(all.Feeds) && !a.r.Who.Has(access.Operator); i++ {
		all.Feeds[i].Source.Location = ""
	}
	return all, nil
}
