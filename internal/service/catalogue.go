package service

import (
	"context"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/catalogue"
	"github.com/decant-etl/decant/internal/project"
)

// Catalogue describes the feeds, models and KPIs that are within reach. Where a source lies is for operators alone,
// and a model's query for those who have all its inputs.
func (a KPIs) Catalogue(ctx context.Context) (_ *catalogue.Catalogue, err error) {
	var models catalogue.Models
	if err := a.r.Need(access.Analyst); err != nil {
		return nil, err
	} else if models.Standings, err = a.r.Models.standings(ctx, a.r.Feeds()); err != nil {
		return nil, err
	} else if models.Lineages, err = a.lineages(ctx); err != nil {
		return nil, err
	}
	all := catalogue.Of(a.r.Project, a.r.Feeds(), a.askable(), models)
	for i, feed := range all.Feeds {
		if !a.r.Who.Has(access.Operator) {
			all.Feeds[i].Source.Location = ""
		}
		if a.r.lacksInputs(feed.Name) {
			feed.Model.SQL = ""
		}
	}
	return all, nil
}

// traced has the lineages of one reading of the project's files.
type traced struct {
	project  *project.Project
	lineages catalogue.Lineages
}

func (a KPIs) lineages(ctx context.Context) (lineages catalogue.Lineages, err error) {
	if last := a.r.service.traced.Load(); last != nil && last.project == a.r.Project {
		return last.lineages, nil
	}
	err = a.r.query(ctx, false, func(ctx context.Context) (err error) {
		lineages, err = catalogue.Trace(ctx, a.r.Project, a.r.app.Loader.Models())
		return err
	})
	if err == nil {
		a.r.service.traced.Store(&traced{a.r.Project, lineages})
	}
	return lineages, err
}
