package console

import (
	"net/http"
	"slices"

	"github.com/decant-etl/decant/api/internal/reply"
)

// The tones of notices and of states. Each is a class of the stylesheet.
const (
	good    = "good"
	bad     = "bad"
	careful = "careful"
	busy    = "busy"
	quiet   = "quiet"
)

// notice stands at the top of a page, and may lead to a batch or to another page.
type notice struct {
	Tone, Text  string
	Batch       int64
	Link, Label string
}

// toneOf colours any state, status or class.
func toneOf(state string) string {
	switch state {
	case "ok", "recovered", "fresh", "loaded", "published", "succeeded", "passed", "tests passed", "fixed", "restored", "active", "approved", "current":
		return good
	case "firing", "failing", "failed", "tests failed", "malformed", "invalid", "conflict", "incomplete", "refused":
		return bad
	case "held", "missing", "late", "warning", "stale", "blocked", "cancelled", "unmatched", "open", "behind", "changed":
		return careful
	case "running", "queued":
		return busy
	}
	return quiet
}

// report puts an error at the top of the page, and gives the page its status.
func (r *request) report(err error) {
	fault := reply.FaultOf(err)
	if fault.Cause != nil {
		_ = r.gin.Error(fault.Cause)
	}
	r.status, r.notices = fault.Status, slices.Insert(r.notices, 0, notice{Tone: bad, Text: r.say(fault.Detail)})
	r.refusals = append(r.refusals, fault.Detail)
}

// tolerate reports an error that the user can mend on the page itself, and passes any other on.
func (r *request) tolerate(err error) error {
	if err == nil {
		return nil
	}
	switch reply.FaultOf(err).Status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusGatewayTimeout:
		r.report(err)
		return nil
	}
	return err
}
