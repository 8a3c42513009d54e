package status

import (
	"context"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
)

// ofApprovals finds the requests that wait for a second person. A notice may go to a whole group, so it has nothing of what they would change.
func (s Survey) ofApprovals(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	requests, err := s.Stores.Control.PendingApprovals(ctx)
	for _, r := range requests {
		findings = append(findings, Finding{Kind: "approval", Name: fmt.Sprint(r.ID), Feed: r.Feed, State: Held, At: r.RequestedAt,
			Detail: message.Text("status.approval_waits", "user", r.RequestedBy, "feed", r.Feed), Advice: fmt.Sprintf("decant approvals show %d", r.ID)})
	}
	return findings, err
}
