package service

import (
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/status"
)

// Finding is how one job, feed, model, batch or store stands.
type Finding struct {
	State    status.State `json:"state" doc:"failing, held, late and warning need a person; stale, running, paused, idle and ok do not."`
	Kind     string       `json:"kind" doc:"job, feed, model, batch, branch, day, report, approval, backup, store or server."`
	Name     string       `json:"name"`
	At       *time.Time   `json:"at"`
	Detail   string       `json:"detail"`
	Advice   string       `json:"advice"`
	Feed     string       `json:"feed"`
	Batch    int64        `json:"batch,omitempty"`
	Used     int64        `json:"used_bytes,omitempty" doc:"Of a disk."`
	Size     int64        `json:"size_bytes,omitempty" doc:"Of a disk."`
	Mendable bool         `json:"mendable,omitempty" doc:"Of stale rows: reprocessing them can help."`
}

// Status takes the morning's look, gravest first. A limited asker gets the stores and its own feeds, and no detail that rests on other rows.
func (a Health) Status(ctx context.Context, page *Page) (*List[Finding], error) {
	if err := a.r.Need(access.Operator); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(a.r.Project.API.Timeout))
	defer cancel()
	var all []Finding
	findings, _ := a.r.app.Status.Findings(ctx, time.Now())
	if f := a.Unserved(); f != nil {
		findings = slices.Insert(findings, 0, *f)
	}
	for _, f := range findings {
		if a.r.Who.Scoped() && f.Kind != "store" || a.r.lacksInputs(f.Feed) {
			f.Detail = ""
		}
		if !a.r.Who.Limited() || f.Kind == "store" || slices.Contains(namesOf(a.r.Feeds()), f.Feed) {
			all = append(all, Finding{f.State, f.Kind, f.Name, a.r.local(&f.At), f.Detail, f.Advice, f.Feed, f.Batch, f.Used, f.Size, f.Mendable})
		}
	}
	return pageOf(all, page)
}

// Unserved is the finding that the files on disk are broken, or nil. It may quote any of them, so a limited asker gets none.
func (a Health) Unserved() *status.Finding {
	refusal := a.r.service.Server.Refusal()
	if refusal == nil || a.r.needUnlimited(access.Operator) != nil {
		return nil
	}
	return &status.Finding{Kind: "server", Name: a.r.Project.Name, State: status.Failing, At: refusal.Since, Detail: refusal.Reason, Advice: message.Text("status.advice_unserved")}
}
