// Package planner gathers from the stores what package transform needs to compile a feed.
package planner

import (
	"cmp"
	"context"
	"errors"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/transform"
)

// Planner makes plans for one project's feeds. It only reads.
type Planner struct {
	Reader feedtable.Reader
	// Substitutes has a query in place of the published rows of some feeds, for a dry run or a preview.
	Substitutes map[string]string
}

// Plan compiles a feed for a batch of one kind, against the dictionaries as they are now.
func (p Planner) Plan(ctx context.Context, feed *project.Feed, kind control.Kind) (*transform.Plan, error) {
	inputs, err := p.inputs(ctx, feed, false)
	if err != nil {
		return nil, err
	}
	inputs.Replaying = kind == control.KindReplay || kind.Rewrites()
	return transform.New(feed, inputs), nil
}

// Check reports, as a *project.Error, what the reader or ClickHouse finds wrong in a feed's file,
// and a change to it that its stored rows do not allow.
func (p Planner) Check(ctx context.Context, feed *project.Feed) error {
	if _, err := p.inputs(ctx, feed, true); err != nil {
		return err
	}
	if _, err := ingest.DevicePasswords(p.Reader.Project, feed); err != nil {
		return err
	}
	if _, err := ingest.DeviceKeys(p.Reader.Project, feed); err != nil {
		return err
	}
	state, err := p.Reader.Ledger.Feed(ctx, feed.Name)
	if err != nil || state.Schema == nil {
		return err
	}
	_, err = p.Reader.Migration(ctx, feed, *state.Schema)
	return err
}

// inputs passes over a refused change to another feed if it is only checking, since that is a fault of that feed's own file.
func (p Planner) inputs(ctx context.Context, feed *project.Feed, checking bool) (in transform.Inputs, err error) {
	if err := ingest.Check(feed); err != nil {
		return in, err
	}
	in = transform.Inputs{Secrets: p.Reader.Secrets, Entries: map[string]string{}, Marks: map[string]uint32{}}
	for _, needed := range feed.Needs() {
		contents, err := p.Reader.Published(ctx, needed)
		if _, refused := errors.AsType[*project.Error](err); err != nil && (!refused || !checking) {
			return in, err
		}
		in.Marks[needed.Name], in.Entries[needed.Name] = contents.Mark, cmp.Or(p.Substitutes[needed.Name], contents.Rows())
	}
	if in.Families, err = p.checkExpressions(ctx, feed); err == nil && feed.Surrogate != "" {
		in.Surrogates, err = p.surrogates(ctx, feed)
	}
	return in, err
}

// checkExpressions has ClickHouse judge each, and gives the family of each derived column's type.
func (p Planner) checkExpressions(ctx context.Context, feed *project.Feed) (families map[string]string, err error) {
	w := p.Reader.Warehouse
	families = map[string]string{}
	for i := 0; i < len(feed.Steps) && err == nil; i++ {
		switch step := feed.Steps[i].(type) {
		case *project.Filter:
			err = w.CheckCondition(ctx, step.Keep, feed.Fields)
		case *project.Deletion:
			err = w.CheckCondition(ctx, step.When, feed.Fields)
		case *project.Rule:
			err = w.CheckCondition(ctx, step.Check, feed.Fields)
		case *project.Derive:
			families[step.Name], err = w.TypeOf(ctx, step.SQL, feed.Fields)
		}
	}
	for _, field := range feed.Fields {
		if err == nil && field.Mask.Kind == project.MaskSQL {
			_, err = w.TypeOf(ctx, field.Mask.SQL, []*project.Field{field})
		}
	}
	return families, err
}

// surrogates has no rows until a load has made the table.
func (p Planner) surrogates(ctx context.Context, feed *project.Feed) (string, error) {
	table := feedtable.Of(p.Reader.Warehouse.Databases, feed).Surrogates
	existing, err := p.Reader.Catalogue(ctx, feed)
	if _, found := existing[table]; !found {
		return "(" + feedtable.NoRows("_key UInt128, _number Int64") + ")", err
	}
	return table.String(), err
}
