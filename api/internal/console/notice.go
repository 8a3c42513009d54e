package console

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"time"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/service"
	"github.com/decant-etl/decant/internal/store/control"
)

// The tones of notices and of states. Each is a class of the stylesheet.
const (
	good    = "good"
	bad     = "bad"
	careful = "careful"
	busy    = "busy"
	quiet   = "quiet"
)

const noticeCookie = "decant_notice"

// notice stands at the top of a page, and may lead to a batch.
type notice struct {
	Tone, Text string
	Batch      int64
}

// leave ends an action on another page, which shows the notice once.
func (r *request) leave(to string, n notice) error {
	text, err := json.Marshal(n)
	if err != nil {
		return err
	}
	r.setCookie(noticeCookie, base64.RawURLEncoding.EncodeToString(text), time.Minute)
	return r.redirect(to)
}

// done ends an action that went well, on its own page.
func (r *request) done(text string) error { return r.leave(r.self(), notice{Tone: good, Text: text}) }

func (r *request) takeNotice() {
	var n notice
	if text, err := base64.RawURLEncoding.DecodeString(r.cookie(noticeCookie)); err == nil && json.Unmarshal(text, &n) == nil {
		r.notices = append(r.notices, n)
		r.setCookie(noticeCookie, "", -time.Second)
	}
}

// made ends an action that makes batches, with what became of the last of them.
func (r *request) made(batches *service.List[service.Batch], err error) error {
	if err != nil {
		return err
	} else if len(batches.Data) == 0 {
		return r.leave(r.self(), notice{Tone: quiet, Text: r.t("There was nothing to do, so nothing has changed.")})
	}
	b := batches.Data[len(batches.Data)-1]
	n := notice{toneOf(b.Status), r.t("Batch %v of %v: %v.", b.ID, b.Feed, r.term(b.Status)), b.ID}
	switch {
	case b.Status != string(control.Published):
	case b.Kind == string(control.KindDismiss):
		n.Text = r.t("The rejects are dismissed. Undo batch %v to open them again.", b.ID)
	case b.Kind == string(control.KindRebuild):
		n.Text += " " + r.t("%v rows fit, and %v became rejects.", count(b.Unchanged), count(b.Deleted))
	case r.isModel(b.Feed):
		n.Text += " " + r.t("Rows built: %v.", count(b.Loaded))
	default:
		n.Text += " " + r.t("%v loaded, %v rejected.", count(b.Loaded), count(b.Rejected))
		if b.Rejected > 0 {
			n.Tone = careful
		}
	}
	return r.leave(r.self(), n)
}

// toneOf colours any state, status or class.
func toneOf(state string) string {
	switch state {
	case "ok", "recovered", "fresh", "loaded", "published", "succeeded", "passed", "tests passed", "fixed", "restored", "active":
		return good
	case "firing", "failing", "failed", "tests failed", "malformed", "invalid", "conflict", "incomplete":
		return bad
	case "held", "missing", "late", "warning", "stale", "blocked", "cancelled", "unmatched", "open":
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
	r.status, r.notices = fault.Status, append(r.notices, notice{Tone: bad, Text: r.say(fault.Detail)})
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
