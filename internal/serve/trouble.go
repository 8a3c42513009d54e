package serve

import (
	"context"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
)

const (
	// retryLongest caps the pause after a failure, which starts at a second and doubles.
	retryLongest = 30 * time.Second
	// troublePatience keeps a passing failure out of `decant status` and the notices.
	troublePatience = 3 * time.Second
	recordTimeout   = 5 * time.Second
)

// retry calls try until it succeeds or the context ends.
func (s *Server) retry(ctx context.Context, what string, try func() error) {
	for wait := time.Second; ; wait = min(2*wait, retryLongest) {
		err := try()
		s.report(ctx, what, err)
		if err == nil || !pause(ctx, wait) {
			return
		}
	}
}

// report logs a failure, and records it for `decant status` from when it recurs until the next success.
func (s *Server) report(ctx context.Context, what string, err error) {
	if ctx.Err() != nil {
		return
	}
	if err != nil && s.recent.first(fmt.Sprint(what, err)) {
		s.Log.Error("cannot "+what+"; trying again", "error", err)
	}
	s.troubled.Lock()
	since, known := s.troubles[what]
	if err != nil && !known {
		s.troubles[what], since = time.Now(), time.Now()
	}
	s.troubled.Unlock()
	opened := s.Stores()
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	switch {
	case err != nil && opened != nil && time.Since(since) >= troublePatience:
		_ = opened.Control.NoteTrouble(ctx, control.Trouble{What: what, Error: err.Error(), Since: since}) // the next failure tries again
	case err == nil && known && (opened == nil || opened.Control.ClearTrouble(ctx, what) == nil):
		s.troubled.Lock()
		defer s.troubled.Unlock()
		delete(s.troubles, what)
	}
}
