package approval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// lifetime is how long a request waits.
const lifetime = 7 * 24 * time.Hour

var (
	errDecided  = message.Error("approval.decided")
	errOutdated = message.Error("approval.outdated")
)

// Ask takes a change as far as its last check, and stores it with what it would do.
// It gives nil if the project demands no approval for it, or if it would change nothing. If the same request is pending, it gives that one.
func (r Requests) Ask(ctx context.Context, action Action) (*control.Approval, error) {
	if !r.Project.NeedsApproval(action.Kind()) {
		return nil, nil
	}
	a := &control.Approval{Feed: action.Feed, Action: action.Name, RequestedBy: r.Who.Person, ExpiresAt: time.Now().Add(lifetime)}
	if action.takesScope() {
		a.Scope = r.Who.Scope
	}
	if err := r.needPerson(); err != nil {
		return nil, err
	} else if !r.reaches(a) {
		return nil, Forbidden{message.Error("approval.out_of_reach")}
	}
	feed, err := r.Project.Feed(action.Feed)
	if err != nil {
		return nil, err
	}
	file, err := readFile(action.From)
	if err = cmp.Or(err, r.Control.ExpireApprovals(ctx)); err != nil {
		return nil, err
	}
	described := false
	_, err = action.perform(ctx, r.Project, r.Loader.Reviewed(func(_ context.Context, effect *control.Effect) error {
		a.Effect, described = *effect, true
		a.Effect.HasValues, a.Effect.Masked, a.Effect.FeedVersion = action.showsValues(), maskedColumns(feed), feed.Version()
		return message.Error("approval.needed")
	}), a.Scope, file)
	if !described {
		return nil, err
	}
	if a.ID, err = r.pendingTwin(ctx, a, file); err == nil && a.ID == 0 {
		err = r.add(ctx, a, action, file)
	}
	if err != nil {
		return nil, err
	}
	return r.Control.Approval(ctx, a.ID)
}

func (r Requests) add(ctx context.Context, a *control.Approval, action Action, file []byte) (err error) {
	if a.ID, err = r.Control.NextApproval(ctx); err != nil {
		return err
	} else if err := r.audit(ctx, "request approval", a, a.Effect.Summary); err != nil {
		return err
	}
	return r.store(ctx, a, action, file)
}

// AskFix is Ask for the fix of a check's rule. It gives the request's number.
func (r Requests) AskFix(ctx context.Context, check string, rule *project.AuditRule, period *project.Period) (int64, error) {
	a, err := r.Ask(ctx, Action{Name: Check, Feed: rule.Feed.Name, Check: check, Rule: rule.Name, Period: period.Name})
	if a == nil {
		return 0, cmp.Or(err, message.Error("approval.nothing_to_do"))
	}
	return a.ID, nil
}

func (r Requests) pending(ctx context.Context, id int64) (*control.Approval, error) {
	if err := r.needPerson(); err != nil {
		return nil, err
	}
	a, err := r.find(ctx, id)
	if err == nil && a.State == control.ApprovalOutdated {
		err = errOutdated
	} else if err == nil && a.State != control.ApprovalPending {
		err = errDecided
	}
	return a, err
}

func (r Requests) decide(ctx context.Context, a *control.Approval, action string, state control.ApprovalState, note string) error {
	if err := r.audit(ctx, action, a, note); err != nil {
		return err
	} else if first, err := r.Control.DecideApproval(ctx, a.ID, state, r.Who.Person, note); !first {
		return cmp.Or(err, errDecided)
	}
	a.State = state
	return nil
}

// Decline ends a request without making its change. The requester may withdraw it in this way.
func (r Requests) Decline(ctx context.Context, id int64, note string) (*control.Approval, error) {
	a, err := r.pending(ctx, id)
	if err != nil {
		return nil, err
	}
	action, state := "decline request", control.ApprovalDeclined
	if a.RequestedBy == r.Who.Person {
		action, state = "withdraw request", control.ApprovalWithdrawn
	}
	if err := r.decide(ctx, a, action, state, note); err != nil {
		return nil, err
	}
	return r.Control.Approval(ctx, id)
}

// Approve makes a request's change, if that would still do what was shown. Otherwise the request is outdated.
// The decision is stored before the change is made, so that it is made once at most.
func (r Requests) Approve(ctx context.Context, id int64, note string) ([]*control.Batch, error) {
	a, err := r.pending(ctx, id)
	if err != nil {
		return nil, err
	} else if a.RequestedBy == r.Who.Person {
		return nil, errors.Join(Forbidden{message.Error("approval.own_request")}, r.audit(ctx, "approve request failed", a, message.Text("approval.own_request")))
	} else if err := r.checkRequester(ctx, a); err != nil {
		return nil, err
	}
	kept, file, err := r.open(ctx, id, true)
	if err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	loader := r.Loader.As(fmt.Sprintf("%s + %s", a.RequestedBy, r.Who.Person), r.Loader.Feeds.Options.Notify)
	batches, err := kept.perform(ctx, r.Project, loader.Reviewed(func(ctx context.Context, effect *control.Effect) error {
		if effect.Basis != a.Effect.Basis || r.redefined(a) {
			return errors.Join(errOutdated, r.decide(ctx, a, "outdate request", control.ApprovalOutdated, note))
		}
		return r.decide(ctx, a, "approve request", control.ApprovalApproved, note)
	}), a.Scope, file)
	if a.State != control.ApprovalApproved {
		return batches, cmp.Or(err, message.Error("approval.nothing_to_do"))
	}
	var made []int64
	for _, batch := range batches {
		if made = append(made, batch.ID); batch.Feed == a.Feed && batch.Status == control.Failed {
			a.State = control.ApprovalFailed
		}
	}
	if err != nil {
		a.State = control.ApprovalFailed
	}
	if a.State == control.ApprovalFailed {
		err = errors.Join(err, r.audit(ctx, "approve request failed", a, ""))
	} else {
		err = r.Control.OutdateOverlapping(ctx, id)
	}
	return batches, errors.Join(err, r.Control.FinishApproval(ctx, id, a.State, made))
}

// checkRequester refuses the request of somebody who has lost the right to it.
func (r Requests) checkRequester(ctx context.Context, a *control.Approval) error {
	user, err := r.Control.User(ctx, a.RequestedBy)
	if err != nil {
		return err
	} else if user != nil && !user.Disabled {
		if r.Who = access.IdentityOf(user); r.Who.Scoped() {
			if r.Who.Scope, err = r.Loader.Rows.Below(ctx, r.Who.Scope); err != nil {
				return err
			}
		}
		if r.needOperator() == nil && r.reaches(a) {
			return nil
		}
	}
	return message.Error("approval.requester_gone", "name", a.RequestedBy)
}
