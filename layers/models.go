package layers

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/model"
)

// Build builds a model now, after those of its input models that are stale. It loads no source, and tries a held build again.
func (l *Loader) Build(ctx context.Context, feed *project.Feed, full bool) ([]*control.Batch, error) {
	models := slices.DeleteFunc(l.withInputs([]*project.Feed{feed}), func(other *project.Feed) bool { return other.Model == nil })
	forced := *l
	forced.builds = func(other *project.Feed) model.Options {
		return model.Options{Again: other == feed, Full: full && other == feed}
	}
	return forced.run(ctx, models, nil)
}

// failedBuildPatience is how long BuildStale leaves a failed build alone while nothing changes.
const failedBuildPatience = 10 * time.Minute

// BuildStale builds the models that are stale, loads no source, and gives only the batches that it has made. It is cheap enough to be called every few seconds.
func (l *Loader) BuildStale(ctx context.Context) ([]*control.Batch, error) {
	standings, err := l.Standings(ctx)
	var stale []*project.Feed
	var known []int64
	for _, standing := range standings {
		if standing.Trouble != nil {
			known = append(known, standing.Trouble.ID)
		}
		if standing.Stale() {
			stale = append(stale, standing.Model)
		}
	}
	patient := l.As(l.Feeds.Options.Actor, func(string) {})
	patient.builds = func(*project.Feed) model.Options { return model.Options{Patience: failedBuildPatience} }
	batches, fault := patient.run(ctx, stale, nil)
	return slices.DeleteFunc(batches, func(b *control.Batch) bool { return slices.Contains(known, b.ID) }), errors.Join(err, fault)
}

// Standings says how each model stands, in the project's order. It changes nothing.
func (l *Loader) Standings(ctx context.Context) (standings []*model.Standing, err error) {
	models := l.project.Models()
	if len(models) == 0 {
		return nil, nil
	}
	survey, err := model.NewSurvey(ctx, l.Feeds.Control)
	for i := 0; i < len(models) && err == nil; i++ {
		var standing *model.Standing
		if standing, err = survey.Of(ctx, models[i]); err == nil {
			standings = append(standings, standing)
		}
	}
	return standings, err
}

// Describer is for one more reading of the project's files.
func (l *Loader) Describer(ctx context.Context) project.Describer {
	return model.NewDescriber(ctx, l.Feeds.Reader.Warehouse, l.Feeds.Control)
}

// RefuseStuck fails if a model among some feeds has no build, or none can be published, so that its rows do not pass for today's.
func (l *Loader) RefuseStuck(ctx context.Context, feeds ...*project.Feed) error {
	if !slices.ContainsFunc(feeds, func(feed *project.Feed) bool { return feed.Model != nil }) {
		return nil
	}
	standings, err := l.Standings(ctx)
	for _, standing := range standings {
		if slices.Contains(feeds, standing.Model) && standing.Stuck() {
			return message.Error("model.stuck", "remark", standing.Remark())
		}
	}
	return err
}

// Models tests and previews models.
func (l *Loader) Models() model.Tester {
	return model.Tester{Reader: l.Feeds.Reader, Ledger: l.Feeds.Control}
}

// build is a model's turn in a run. A dry run leaves models as they are.
func (l *Loader) build(ctx context.Context, builder *model.Builder, feed *project.Feed) ([]*control.Batch, error) {
	if l.intake.Pipeline.Examples != nil {
		return nil, nil
	}
	var options model.Options
	if l.builds != nil {
		options = l.builds(feed)
	}
	batch, err := builder.Build(ctx, feed, options)
	if batch == nil {
		return nil, err
	}
	return []*control.Batch{batch}, err
}
