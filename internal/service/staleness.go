package service

import (
	"context"
	"sync/atomic"

	"github.com/decant-etl/decant/internal/project"
)

// Staleness says whether the models behind an answer are up to date.
type Staleness struct {
	Stale   bool     `json:"stale" doc:"A model that it reads needs a build, so the figures may be behind."`
	Notices []string `json:"notices,omitempty" doc:"What a reader should know of those models, and of branches that computed the figures differently."`
}

func (a Models) staleness(ctx context.Context, feeds []*project.Feed) (s Staleness, err error) {
	standings, err := a.standings(ctx, feeds)
	for _, feed := range feeds {
		if standing := standings[feed]; standing.Detail != "" {
			s.Stale, s.Notices = s.Stale || standing.Stale, append(s.Notices, standing.Detail)
		}
	}
	return s, err
}

// marked is a copy for one asker. The cache keeps no staleness, since that changes while a model's rows stay the same.
func (a *Answer) marked(s Staleness) *Answer {
	if a == nil || s.Notices == nil {
		return a
	}
	own := *a
	own.Staleness, own.encoded = s, new(atomic.Pointer[[]byte])
	return &own
}
