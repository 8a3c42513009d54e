package service

import (
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/catalogue"
)

// Catalogue describes the feeds and KPIs that are within reach. Where a source lies is for operators alone.
func (v *Visit) Catalogue() (*catalogue.Catalogue, error) {
	if err := v.Need(access.Analyst); err != nil {
		return nil, err
	}
	all := catalogue.Of(v.Project, v.Feeds(), v.askable())
	for i := 0; i < len(all.Feeds) && !v.Who.Has(access.Operator); i++ {
		all.Feeds[i].Source.Location = ""
	}
	return all, nil
}
