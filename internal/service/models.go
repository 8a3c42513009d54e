package service

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/catalogue"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/model"
)

// Model is a feed whose rows are those of a query.
type Model struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Inputs      []string `json:"inputs" nullable:"false" doc:"Those that the asker may use."`
	catalogue.Standing
}

func (a Models) inReach() []*project.Feed {
	return slices.DeleteFunc(a.r.Feeds(), func(feed *project.Feed) bool { return feed.Model == nil })
}

// List lists the models that are within reach, each after its inputs.
func (a Models) List(ctx context.Context, page *Page) (*List[Model], error) {
	if err := a.r.Need(access.Operator); err != nil {
		return nil, err
	}
	standings, err := a.standings(ctx, a.inReach())
	if err != nil {
		return nil, err
	}
	var all []Model
	for _, feed := range a.inReach() {
		inputs := slices.DeleteFunc(slices.Clone(feed.Inputs()), func(input *project.Feed) bool { return !a.r.Who.Reaches(input) })
		all = append(all, Model{feed.Name, feed.Description, namesOf(inputs), standings[feed]})
	}
	return pageOf(all, page)
}

// standings has those of the models among some feeds. It gives no cause to an asker who lacks a model's inputs.
func (a Models) standings(ctx context.Context, feeds []*project.Feed) (map[*project.Feed]catalogue.Standing, error) {
	models := slices.DeleteFunc(slices.Clone(feeds), func(feed *project.Feed) bool { return feed.Model == nil })
	if len(models) == 0 {
		return nil, nil
	}
	survey, err := model.NewSurvey(ctx, a.r.control)
	if err != nil {
		return nil, err
	}
	standings := map[*project.Feed]catalogue.Standing{}
	for _, feed := range models {
		found, err := survey.Of(ctx, feed)
		if err != nil {
			return nil, err
		}
		standing := catalogue.Standing{Stale: found.Stale(), Detail: found.Remark()}
		if standing.Detail != "" && a.r.lacksInputs(feed.Name) {
			if standing.Detail = message.Text("request.model_owed", "model", feed.Name); standing.Stale {
				standing.Detail = message.Text("request.model_stale", "model", feed.Name)
			}
		}
		standings[feed] = standing
	}
	return standings, nil
}

// MayBuild tells whether the asker may build and test a model.
func (a Models) MayBuild(name string) bool {
	_, err := a.whole(name)
	return err == nil
}

// whole finds a model for an operator who reaches all its rows, and all that they come from.
func (a Models) whole(name string) (*project.Feed, error) {
	feed, err := a.r.wholeFeed(access.Operator, name)
	if err == nil && feed.Model == nil {
		return nil, notFound("request.not_a_model", "name", name)
	}
	return feed, err
}

// Build builds what is stale of a model, or with full all of it, after those of its input models that are stale.
func (a Models) Build(ctx context.Context, name string, full bool) (*List[Batch], error) {
	feed, err := a.whole(name)
	if err != nil {
		return nil, err
	}
	return a.r.Batches.making(ctx, "model build", name, fmt.Sprint("full: ", full), func(ctx context.Context) ([]*control.Batch, error) {
		return a.r.app.Loader.Build(ctx, feed, full)
	})
}

// ModelTest is the result of one test of a model.
type ModelTest model.Result

// Test compares a model with a full recomputation, and runs its examples. Without a name, it tests all that the asker may build.
func (a Models) Test(ctx context.Context, name string) (*List[ModelTest], error) {
	models := slices.DeleteFunc(a.inReach(), func(feed *project.Feed) bool { return !a.MayBuild(feed.Name) })
	if name != "" {
		feed, err := a.whole(name)
		if err != nil {
			return nil, err
		}
		models = []*project.Feed{feed}
	} else if err := a.r.Need(access.Operator); err != nil {
		return nil, err
	} else if a.r.Who.Scoped() {
		return nil, forbidden("access.all_rows_needed")
	}
	if err := a.r.Audit(ctx, "model test", name, ""); err != nil {
		return nil, err
	}
	all := &List[ModelTest]{Data: []ModelTest{}}
	return all, a.r.query(ctx, true, func(ctx context.Context) error {
		for _, feed := range models {
			results, err := a.r.app.Loader.Models().Test(ctx, feed)
			if err != nil {
				return err
			}
			for _, result := range results {
				all.Data = append(all.Data, ModelTest(result))
			}
		}
		return nil
	})
}
