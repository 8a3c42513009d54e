package model

import (
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Ledger is the part of the control store that tells what has happened since a build.
type Ledger interface {
	Feeds(ctx context.Context) (map[string]control.FeedState, error)
	ChangedDays(ctx context.Context, feed string, first, last uint32) ([]time.Time, error)
	Batches(ctx context.Context, filter control.BatchFilter) ([]*control.Batch, error)
}

// Survey tells how the models stand as of one moment. It reads the ledger alone, and only as far as it is asked.
type Survey struct {
	ledger Ledger
	states map[string]control.FeedState
	held   []*control.Batch
	known  map[*project.Feed]*Standing
}

// NewSurvey fixes the moment.
func NewSurvey(ctx context.Context, ledger Ledger) (s *Survey, err error) {
	s = &Survey{ledger: ledger, known: map[*project.Feed]*Standing{}}
	if s.states, err = ledger.Feeds(ctx); err == nil {
		s.held, err = ledger.Batches(ctx, control.BatchFilter{Status: control.Held})
	}
	return s, err
}

// Standing says whether a model's rows are those that its query would give now.
type Standing struct {
	Model *project.Feed
	// Built is false until a build has been published.
	Built bool
	// Trouble is the last build, if it is held or has failed and the model still needs one.
	Trouble *control.Batch
	// Blocker is the input, or an input's input, that keeps the model from being built.
	Blocker *project.Feed

	// due are the days to build, and cause is why.
	due   days
	cause error
	// behind is an input that is stale itself.
	behind *project.Feed
	// owed are the days that a release has left as they were, or built without archived rows.
	owed days
	held *control.Batch
}

// Stale tells whether the model or one of its inputs needs a build.
func (s *Standing) Stale() bool { return s.due != nil || s.behind != nil }

// Stuck tells whether the model is stale for more than a change that its next build takes in.
func (s *Standing) Stuck() bool {
	return s.Stale() && (s.Trouble != nil || s.Blocker != nil || !s.Built)
}

// Remark says in a sentence what a reader of the model should know. It is empty if its rows are right.
func (s *Standing) Remark() string {
	name := s.Model.Name
	switch {
	case s.Trouble != nil:
		return message.Text("model.stale_troubled", "model", name, "cause", s.cause, "batch", s.Trouble.ID, "status", s.Trouble.Status)
	case s.Stale() && s.Blocker != nil:
		return message.Text("model.stale_blocked", "model", name, "blocker", s.Blocker.Name)
	case s.due != nil:
		return message.Text("model.stale", "model", name, "cause", s.cause)
	case s.behind != nil:
		return message.Text("model.stale", "model", name, "cause", message.New("model.cause_input_stale", "input", s.behind.Name))
	case s.owed != nil:
		return message.Text("model.owed", "model", name, "days", s.owed)
	}
	return ""
}

// Of gives a model's standing.
func (s *Survey) Of(ctx context.Context, model *project.Feed) (*Standing, error) {
	if standing, known := s.known[model]; known {
		return standing, nil
	}
	standing := &Standing{Model: model, Built: s.states[model.Name].Snapshot.Built != nil}
	if at := slices.IndexFunc(s.held, func(b *control.Batch) bool { return b.Feed == model.Name }); at >= 0 {
		standing.held = s.held[at]
	}
	if err := s.findDue(ctx, standing); err != nil {
		return nil, err
	}
	if standing.due != nil {
		last, err := s.ledger.Batches(ctx, control.BatchFilter{Feed: model.Name, Last: 1})
		if err != nil {
			return nil, err
		} else if len(last) > 0 && (last[0].Status == control.Held || last[0].Status == control.Failed) {
			standing.Trouble = last[0]
		}
	}
	for _, input := range model.Inputs() {
		if err := s.followInput(ctx, standing, input); err != nil {
			return nil, err
		}
	}
	s.known[model] = standing
	return standing, nil
}

// followInput notes whether an input leaves the model stale, or is not fit to be read.
func (s *Survey) followInput(ctx context.Context, standing *Standing, input *project.Feed) error {
	state := s.states[input.Name]
	// A dictionary whose tables were made anew is empty until its next load.
	if state.Schema != nil && !hasColumns(input, *state.Schema) || input.Dictionary && state.Snapshot.Floor > state.Snapshot.Mark {
		standing.Blocker = input
	}
	if input.Model == nil {
		return nil
	}
	theirs, err := s.Of(ctx, input)
	if err != nil || !theirs.Stale() {
		return err
	}
	if standing.behind = input; theirs.Blocker != nil {
		standing.Blocker = theirs.Blocker
	} else if theirs.Trouble != nil || !theirs.Built {
		standing.Blocker = input
	}
	return nil
}

// hasColumns tells whether a feed's tables have all that its file says. They may have more, as when a load has just added a column to the file.
func hasColumns(feed *project.Feed, schema control.Schema) bool {
	schema.Fields = slices.DeleteFunc(slices.Clone(schema.Fields), func(stored project.Field) bool {
		return !slices.ContainsFunc(feed.Fields, func(field *project.Field) bool { return field.Name == stored.Name })
	})
	return feedtable.Fits(feed, &schema)
}

// Redefined tells whether a model's published rows were built by another definition than its files have.
func Redefined(model *project.Feed, state control.FeedState) bool {
	built := state.Snapshot.Built
	return built != nil && (built.Definition != definitionDigest(model) || !feedtable.Fits(model, state.Schema))
}

func (s *Survey) findDue(ctx context.Context, standing *Standing) error {
	model, state := standing.Model, s.states[standing.Model.Name]
	add := func(more days, code message.Code, args ...any) {
		if standing.due = standing.due.with(more); standing.cause == nil && more != nil {
			standing.cause = message.New(code, args...)
		}
	}
	built := state.Snapshot.Built
	if built == nil {
		add(allDays, "model.cause_unbuilt")
		return nil
	}
	standing.owed = built.Owed
	if Redefined(model, state) {
		add(allDays, "model.cause_definition")
		return nil
	}
	for _, input := range model.Inputs() {
		then, now := built.Inputs[input.Name], s.states[input.Name].InputMark()
		if then == now {
			continue
		}
		changed, err := s.changedDays(ctx, input, then, now)
		if lookback, listed := model.Model.Incremental[input.Name]; err != nil {
			return err
		} else if listed && !changed.all() {
			add(changed.widened(0, int(lookback)), "model.cause_days", "input", input.Name, "days", changed)
		} else if changed != nil {
			add(allDays, "model.cause_input", "input", input.Name)
		}
	}
	if state.Snapshot.Disproved == built.Definition && (built.Partial || standing.due != nil) {
		add(allDays, "model.cause_disproved")
	}
	if built.Owed != nil {
		add(standing.owed.without(archivedFor(model, s.states).days()), "model.cause_restored")
	}
	return nil
}

func (s *Survey) changedDays(ctx context.Context, input *project.Feed, then, now control.InputMark) (days, error) {
	if then.Since != now.Since || now.Mark < then.Mark {
		return allDays, nil
	}
	changed, err := s.ledger.ChangedDays(ctx, input.Name, then.Mark+1, now.Mark)
	numbers := make([]int, len(changed))
	for i, day := range changed {
		numbers[i] = numberOf(day)
	}
	return daysOf(numbers...), err
}

// Remarks gives the Remark of each model among some feeds that has one.
func Remarks(ctx context.Context, ledger Ledger, feeds ...*project.Feed) (remarks []string, err error) {
	var survey *Survey
	for _, feed := range feeds {
		if feed.Model == nil {
			continue
		}
		if survey == nil {
			if survey, err = NewSurvey(ctx, ledger); err != nil {
				return nil, err
			}
		}
		if standing, err := survey.Of(ctx, feed); err != nil {
			return nil, err
		} else if remark := standing.Remark(); remark != "" {
			remarks = append(remarks, remark)
		}
	}
	return remarks, nil
}

// inputsOf gives the snapshots that a build of a model reads.
func (s *Survey) inputsOf(ctx context.Context, r feedtable.Reader, model *project.Feed) (in inputs, err error) {
	in = inputs{model, map[string]feedtable.Contents{}}
	for _, input := range model.Inputs() {
		if in.contents[input.Name], err = r.ContentsAt(ctx, input, s.states[input.Name]); err != nil {
			break
		}
	}
	return in, err
}

// outlived tells whether rows that the survey's snapshots of a model's inputs show may have been deleted since.
func (s *Survey) outlived(ctx context.Context, model *project.Feed) (bool, error) {
	states, err := s.ledger.Feeds(ctx)
	return slices.ContainsFunc(model.Inputs(), func(input *project.Feed) bool {
		then, now := s.states[input.Name], states[input.Name]
		return then.Snapshot.Removals != now.Snapshot.Removals || then.InputMark().Since != now.InputMark().Since
	}), err
}
