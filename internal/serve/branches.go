package serve

import (
	"context"
	"time"

	"github.com/decant-etl/decant/internal/operate/branch"
	"github.com/decant-etl/decant/internal/operate/branch/shipment"
)

// How often a head office applies what its branches have sent, and leaves them its standards.
const (
	bundlePoll    = 30 * time.Second
	standardsPoll = time.Hour
)

// officeDuties schedules the work of a branch, and of a head office.
func (t *Site) officeDuties(ctx context.Context, every func(time.Duration, func())) {
	office, branches := t.App().Office, t.Project.Branches
	if h := t.Project.HeadOffice; h != nil && h.Connection != "" {
		every(time.Duration(h.Every), func() {
			_, err := office.Ship(ctx, branch.Order{Request: shipment.Request{Now: time.Now()}})
			t.server.report(ctx, "ship to head office", err)
		})
	}
	if len(branches.Names) > 0 {
		every(bundlePoll, func() {
			in, err := office.Receive(ctx, "")
			for _, batch := range in.Batches {
				t.server.logBatch(batch)
			}
			t.server.report(ctx, "receive from the branches", err)
			if in.Troubles != nil {
				t.server.warn(in.Troubles.Error())
			}
		})
	}
	if branches.Connection != "" {
		every(standardsPoll, func() {
			t.server.retry(ctx, "publish the standards", func() error {
				some, err := office.HandsOut(ctx)
				if some && err == nil {
					_, err = office.Publish(ctx, "")
				}
				return err
			})
		})
	}
}
