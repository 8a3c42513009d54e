package notify

import (
	"slices"
	"testing"

	"github.com/decant-etl/decant/internal/operate/status"
	"github.com/decant-etl/decant/internal/store/control"
)

func TestATroubleThatIsUnsettledIsNeitherOverNorToldAgain(t *testing.T) {
	failing := status.Finding{Kind: "model", Name: "daily", State: status.Failing}
	building := status.Finding{Kind: "model", Name: "daily", State: status.Stale, Unsettled: []string{failing.Subject()}}
	var open []control.Notice
	var told []string
	for _, f := range []status.Finding{failing, building, failing, building, {Kind: "model", Name: "daily", State: status.OK}} {
		open, _ = update(open, []status.Finding{f}, true, func(m Message) error {
			told = append(told, m.State)
			return nil
		})
	}
	if !slices.Equal(told, []string{"failing", recovered}) {
		t.Errorf("the channel is told %q", told)
	}
}
