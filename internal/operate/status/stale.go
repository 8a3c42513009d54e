package status

import (
	"context"
	"time"
)

// ofStaleRows finds the rows that differ from what their lookups give now.
func (s Survey) ofStaleRows(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	for _, feed := range s.Project.Feeds {
		stale, err := s.Loader.Stale(ctx, feed)
		if err != nil {
			return findings, err
		}
		for _, remark := range stale.Remarks() {
			findings = append(findings, Finding{Kind: "feed", Name: feed.Name, Feed: feed.Name, Topic: "stale", State: Stale, Detail: remark.Detail, Advice: remark.Advice, Mendable: remark.Mendable})
		}
	}
	return findings, nil
}
