package status

import (
	"context"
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
