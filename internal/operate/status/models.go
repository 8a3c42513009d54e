package status

import (
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// ofModels says of each whether its rows are those that its query would give now.
func (s Survey) ofModels(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	standings, err := s.Loader.Standings(ctx)
	for _, standing := range standings {
		name := standing.Model.Name
		f := Finding{Kind: "model", Name: name, Feed: name, State: Stale, Detail: standing.Remark()}
		switch trouble := standing.Trouble; {
		case trouble != nil && trouble.Status == control.Failed:
			f.State, f.At, f.Batch, f.Occasion = Failing, trouble.StartedAt, trouble.ID, s.dayOf(trouble.StartedAt)
			f.Detail, f.Advice = f.Detail+": "+trouble.Reason, message.Text("status.advice_run", "feed", name)
		case trouble != nil:
			f.At, f.Batch = trouble.StartedAt, trouble.ID
		case standing.Stale():
			f.Advice = "decant run " + name
			if f.Unsettled, err = s.unsettled(ctx, f); err != nil {
				return nil, err
			}
		case f.Detail == "":
			last, err := s.Stores.Control.Batches(ctx, control.BatchFilter{Feed: name, Status: control.Published, Last: 1})
			if err != nil {
				return nil, err
			}
			if f.State, f.Detail = OK, message.Text("status.model_fresh"); len(last) > 0 {
				f.At, f.Batch = *last[0].EndedAt, last[0].ID
			}
		}
		findings = append(findings, f)
	}
	return findings, err
}

// unsettled keeps a failed or held build from counting as over while the next one runs.
func (s Survey) unsettled(ctx context.Context, stale Finding) ([]string, error) {
	last, err := s.Stores.Control.Batches(ctx, control.BatchFilter{Feed: stale.Name, Last: 2})
	last = slices.DeleteFunc(last, func(b *control.Batch) bool { return b.Status == control.Running })
	if len(last) == 0 || last[len(last)-1].Status == control.Published {
		return nil, err
	}
	held := Finding{Kind: "batch", Name: message.Text("status.build_of_model", "model", stale.Name)}
	return []string{stale.Subject(), held.Subject()}, err
}
