package service

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/approval"
	"github.com/decant-etl/decant/internal/store/control"
)

// Approval is a change that waits for a second person, or has done so.
type Approval struct {
	ID          int64      `json:"id"`
	Action      string     `json:"action" doc:"release, undo, reload, worksheet, fix, dismiss, edit, upload or check"`
	Feed        string     `json:"feed"`
	State       string     `json:"state"`
	Summary     string     `json:"summary"`
	RequestedBy string     `json:"requested_by"`
	RequestedAt *time.Time `json:"requested_at"`
	ExpiresAt   *time.Time `json:"expires_at"`
	DecidedBy   string     `json:"decided_by"`
	DecidedAt   *time.Time `json:"decided_at"`
	Note        string     `json:"note"`
	Batches     []int64    `json:"batches" doc:"Those that its approval has made or changed."`
	HasFile     bool       `json:"has_file"`
}

// ApprovalDetail is a request with the rejects, entries or files that it would change.
type ApprovalDetail struct {
	Approval
	Changes []control.Difference `json:"changes" doc:"The first 10,000. Before has the present values, and after those that are to change."`
	Total   int64                `json:"total"`
	// Batch is the one to be released, undone or loaded again.
	Batch int64 `json:"batch,omitempty"`
}

// Requested is the outcome of a change that was not made, and now waits for a second person.
type Requested struct {
	error
	ID int64
}

func (e Requested) Unwrap() error { return e.error }

func (a Approvals) requests() approval.Requests {
	return approval.Requests{Project: a.r.Project, Control: a.r.control, Loader: a.r.app.Loader, Who: a.r.Who}
}

// blamed says whose fault an error of package approval is.
func (Approvals) blamed(err error) error {
	if _, is := errors.AsType[approval.Forbidden](err); is {
		return Forbidden{err}
	} else if errors.Is(err, approval.ErrNotFound) {
		return NotFound{err}
	} else if ofStore(err) {
		return StoreFault{err}
	} else if err != nil {
		return Refused{err}
	}
	return nil
}

// divert gives Requested for a change that needs approval, and nil for one that can go ahead.
func (a Approvals) divert(ctx context.Context, action approval.Action) error {
	request, err := a.requests().Ask(context.WithoutCancel(ctx), action)
	if request == nil {
		return a.blamed(err)
	}
	return Requested{message.Error("approval.requested", "request", request.ID), request.ID}
}

func (a Approvals) approvalOf(r *control.Approval) Approval {
	return Approval{
		r.ID, r.Action, r.Feed, string(r.State), r.Effect.Summary, r.RequestedBy, a.r.local(&r.RequestedAt), a.r.local(&r.ExpiresAt),
		r.DecidedBy, a.r.local(r.DecidedAt), r.Note, r.Batches, r.HasFile,
	}
}

// ApprovalQuery narrows the requests.
type ApprovalQuery struct {
	State string `query:"state" enum:"pending,approved,declined,withdrawn,outdated,expired,failed"`
	Page
}

// List lists the requests within reach, newest first.
func (a Approvals) List(ctx context.Context, q *ApprovalQuery) (*List[Approval], error) {
	found, err := a.requests().List(ctx, control.ApprovalState(q.State))
	if err != nil {
		return nil, a.blamed(err)
	}
	all := make([]Approval, len(found))
	for i, request := range found {
		all[i] = a.approvalOf(request)
	}
	return pageOf(all, &q.Page)
}

// PendingOnBatch numbers the requests within reach that wait to change a batch.
func (a Approvals) PendingOnBatch(ctx context.Context, feed string, id int64) ([]int64, error) {
	return a.requests().PendingOn(ctx, feed, id, "")
}

// PendingOnReject is PendingOnBatch for a reject.
func (a Approvals) PendingOnReject(ctx context.Context, feed, id string) ([]int64, error) {
	return a.requests().PendingOn(ctx, feed, 0, id)
}

// Get gives one with what it would change.
func (a Approvals) Get(ctx context.Context, id int64, unmask bool) (*ApprovalDetail, error) {
	request, err := a.requests().Show(ctx, id, unmask)
	if err != nil {
		return nil, a.blamed(err)
	}
	return &ApprovalDetail{a.approvalOf(request), append([]control.Difference{}, request.Effect.Rows...), request.Effect.Total, request.Effect.Batch}, nil
}

// File gives a pending request's worksheet or upload, and its format.
func (a Approvals) File(ctx context.Context, id int64) (format string, content []byte, err error) {
	extension, content, err := a.requests().File(ctx, id)
	return cmp.Or(strings.TrimPrefix(extension, "."), "dat"), content, a.blamed(err)
}

// Decision is what the second person has to say.
type Decision struct {
	Note string `json:"note,omitempty" maxLength:"1000"`
}

// Approve makes a request's change.
func (a Approvals) Approve(ctx context.Context, id int64, d Decision) (*List[Batch], error) {
	made, err := a.requests().Approve(ctx, id, d.Note)
	batches, unshown := a.r.Batches.shown(ctx, made)
	return &List[Batch]{Data: append([]Batch{}, batches...)}, cmp.Or(a.blamed(err), unshown)
}

// Decline ends a request, or withdraws one's own.
func (a Approvals) Decline(ctx context.Context, id int64, d Decision) (*Approval, error) {
	request, err := a.requests().Decline(ctx, id, d.Note)
	if err != nil {
		return nil, a.blamed(err)
	}
	return new(a.approvalOf(request)), nil
}
