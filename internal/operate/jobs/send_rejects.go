package jobs

import (
	"context"
	"errors"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/corrections"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func (s *steps) sendRejects(ctx context.Context, step *project.JobStep, result *control.TaskResult) (string, error) {
	mailer := corrections.Mailer{RejectSending: step.SendRejects, Feed: step.Feeds[0], Control: s.Stores.Control, Rows: s.Loader.Rows}
	sent, err := mailer.SendDue(ctx, s.Clock.Now())
	if _, unsent := errors.AsType[corrections.UnsentError](err); unsent {
		err = final{err}
	}
	result.Rows += sent.Rejects
	return message.Text("correction.sent", "workbooks", sent.Workbooks, "reminders", sent.Reminders, "rejects", sent.Rejects), err
}
