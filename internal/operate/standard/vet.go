package standard

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/fileset"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/plan"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Stores answer questions about a draft of the project. They change nothing.
type Stores interface {
	Describer(ctx context.Context) project.Describer
	// Validate is `decant validate`, and Plan is `decant plan`.
	Validate(ctx context.Context, draft *project.Project) error
	Plan(ctx context.Context, draft *project.Project) ([]plan.Change, error)
	Feeds(ctx context.Context) (map[string]control.FeedState, error)
}

// vet gives the project as it would be with some changes, if it is valid so and loses no stored data.
func (t Taker) vet(ctx context.Context, changes []fileset.Change) (*project.Project, error) {
	texts, staged := map[string]*string{}, map[string]string{}
	for _, c := range changes {
		if isTemplate(c.Path) {
			staged[c.Path] = filepath.Join(t.Scratch, filepath.Base(c.Path))
			if err := os.WriteFile(staged[c.Path], c.New, 0o600); err != nil {
				return nil, err
			}
		} else if texts[c.Path] = nil; c.New != nil {
			texts[c.Path] = new(string(c.New))
		}
	}
	if t.Stores == nil {
		return t.Project.WithAll(texts, nil)
	}
	draft, err := t.Project.WithAll(texts, t.Stores.Describer(ctx))
	if err != nil {
		return nil, err
	}
	for _, report := range draft.Reports {
		if place := staged[report.Template]; place != "" {
			report.Template = place
		}
	}
	if err := t.refuseLoss(ctx, draft); err != nil {
		return nil, err
	}
	return draft, errors.Join(t.Stores.Validate(ctx, draft), draft.CheckJobsAfter(t.Project))
}

func (t Taker) refuseLoss(ctx context.Context, draft *project.Project) error {
	waiting, err := t.Stores.Plan(ctx, t.Project)
	if err != nil {
		return err
	}
	changes, err := t.Stores.Plan(ctx, draft)
	if err != nil {
		return err
	}
	states, err := t.Stores.Feeds(ctx)
	if err != nil {
		return err
	}
	var losses []error
	for _, c := range changes {
		old, _ := t.Project.Feed(c.Name)
		switch {
		case slices.Contains(waiting, c):
		case c.Needs == plan.NeedsEdit:
			return message.Error("standard.change_refused", "name", c.Name, "detail", c.Detail)
		case old != nil && old.Model != nil, states[c.Name].Snapshot.Mark == 0: // a model's rows follow from its inputs
		case c.Needs != plan.NeedsRun || c.Change == "remove" || c.Change == "mask":
			losses = append(losses, message.Error("standard.loses", "name", c.Name, "detail", c.Detail))
		}
	}
	for _, feed := range draft.Feeds {
		if old, err := t.Project.Feed(feed.Name); err == nil && feed.Model == nil && states[feed.Name].Snapshot.Mark > 0 {
			losses = append(losses, laterLoss(old, feed, t.Now))
		}
	}
	if t.AllowLoss {
		return nil
	}
	return errors.Join(losses...)
}

// laterLoss finds the changes that leave the tables alone, but make later work delete what is stored.
func laterLoss(old, feed *project.Feed, now time.Time) error {
	shorter := func(was, is project.Lifetime) bool { return is.Before(now).After(was.Before(now)) }
	switch was, is := old.Retention, feed.Retention; {
	case feed.Load.Whole() && (!old.Load.Whole() || old.ByDate() && !feed.ByDate()):
		return message.Error("standard.loses", "name", feed.Name, "detail", message.Text("standard.loses_by_mode", "mode", feed.Load))
	case shorter(was.ODSErr, is.ODSErr) || shorter(was.STG, is.STG) || shorter(was.Undo, is.Undo):
		return message.Error("standard.loses", "name", feed.Name, "detail", message.Text("standard.loses_by_retention"))
	}
	return nil
}
