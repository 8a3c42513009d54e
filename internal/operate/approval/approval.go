// Package approval keeps the requests that wait for a second person. It checks rights and writes the audit trail itself,
// so that the command line, the API and the console go by the same rules.
package approval

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

// Requests are a project's requests, as one identity may see and decide them.
type Requests struct {
	Project *project.Project
	Control *control.Store
	Loader  *layers.Loader
	// Who has, in its scope, all that lies below the values that it was granted.
	Who access.Identity
}

// Forbidden is what the identity has no right to.
type Forbidden struct{ error }

func (e Forbidden) Unwrap() error { return e.error }

// ErrNotFound is also the answer for a request that is out of reach.
var ErrNotFound = message.Error("approval.not_found")

func (r Requests) audit(ctx context.Context, action string, a *control.Approval, detail string) error {
	subject := fmt.Sprintf("request %d, %s of %s", a.ID, a.Action, a.Feed)
	return r.Control.Audit(ctx, control.AuditEntry{Actor: r.Who.Name, Address: r.Who.Address, Action: action, Subject: subject, Detail: detail})
}

func (r Requests) needOperator() error {
	if !r.Who.Has(access.Operator) {
		return Forbidden{message.Error("access.role_needed", "role", access.Operator)}
	}
	return nil
}

// needPerson refuses a token that somebody else than its owner may hold, who could then act twice.
func (r Requests) needPerson() error {
	if r.Who.Person == "" {
		return Forbidden{message.Error("approval.person_needed")}
	}
	return r.needOperator()
}

// reaches tells whether the identity could have made the request itself.
func (r Requests) reaches(a *control.Approval) bool {
	feed, err := r.Project.Feed(a.Feed)
	if err != nil {
		return !r.Who.Limited()
	}
	return r.Who.Reaches(feed) && !r.Who.LacksInputs(r.Project, a.Feed) && r.Who.Covers(control.Rights{Feeds: []string{a.Feed}, Scope: a.Scope})
}

// States lists those that a request can have.
var States = []control.ApprovalState{
	control.ApprovalPending, control.ApprovalApproved, control.ApprovalDeclined, control.ApprovalWithdrawn, control.ApprovalOutdated, control.ApprovalExpired, control.ApprovalFailed,
}

// List gives the requests within reach, newest first and without their rows. An empty state stands for all.
func (r Requests) List(ctx context.Context, state control.ApprovalState) ([]*control.Approval, error) {
	if err := r.needOperator(); err != nil {
		return nil, err
	} else if state != "" && !slices.Contains(States, state) {
		return nil, project.InParameter("state", project.Usage("approval.state_unknown"))
	}
	all, err := r.Control.Approvals(ctx)
	return slices.DeleteFunc(all, func(a *control.Approval) bool { return state != "" && a.State != state || !r.reaches(a) }), err
}

// PendingOn numbers the requests within reach that wait to change a batch, or else the row of this key.
func (r Requests) PendingOn(ctx context.Context, feed string, batch int64, key string) (ids []int64, err error) {
	if !r.Who.Has(access.Operator) {
		return nil, nil
	}
	pending, err := r.Control.PendingOn(ctx, feed, batch, key)
	for _, a := range pending {
		if r.reaches(a) {
			ids = append(ids, a.ID)
		}
	}
	return ids, err
}

func (r Requests) find(ctx context.Context, id int64) (*control.Approval, error) {
	if err := r.needOperator(); err != nil {
		return nil, err
	}
	a, err := r.Control.Approval(ctx, id)
	if err == nil && (a == nil || !r.reaches(a)) {
		return nil, ErrNotFound
	} else if err == nil && a.Effect.HasValues && r.maskedSince(a) {
		a.Effect.Rows = nil
	}
	return a, err
}

func maskedColumns(feed *project.Feed) (names []string) {
	for _, column := range feed.Columns {
		if column.Masked() {
			names = append(names, column.Name)
		}
	}
	return names
}

// maskedSince tells a request that may have values in clear which its feed now masks. The feed's next load drops them from the store.
func (r Requests) maskedSince(a *control.Approval) bool {
	feed, err := r.Project.Feed(a.Feed)
	return err != nil || slices.ContainsFunc(maskedColumns(feed), func(name string) bool { return !slices.Contains(a.Effect.Masked, name) })
}

func (r Requests) redefined(a *control.Approval) bool {
	feed, err := r.Project.Feed(a.Feed)
	return err != nil || feed.Version() != a.Effect.FeedVersion
}

// Show gives a request with its rows. With unmask, a pending one has the new values of masked cells in clear.
func (r Requests) Show(ctx context.Context, id int64, unmask bool) (*control.Approval, error) {
	a, err := r.find(ctx, id)
	if err != nil {
		return nil, err
	} else if unmask && !r.Who.Unmask {
		return nil, errMasked
	} else if err := r.audit(ctx, "view request", a, fmt.Sprint("unmask: ", unmask)); err != nil || !unmask || a.State != control.ApprovalPending {
		return a, err
	}
	kept, _, err := r.open(ctx, id, false)
	for _, row := range a.Effect.Rows {
		maps.Copy(row.After, kept.Hidden[row.Key])
	}
	return a, err
}

var errMasked = Forbidden{message.Error("access.unmask_forbidden")}

// File gives a pending request's worksheet or upload, and the extension of its name. It has clear values, so that of a masked feed needs the right to unmask.
func (r Requests) File(ctx context.Context, id int64) (extension string, content []byte, err error) {
	a, err := r.find(ctx, id)
	if err != nil {
		return "", nil, err
	} else if !a.HasFile {
		return "", nil, message.Error("approval.no_file")
	} else if feed, err := r.Project.Feed(a.Feed); (err != nil || feed.Masked()) && !r.Who.Unmask {
		return "", nil, errMasked
	} else if err := r.audit(ctx, "export request", a, ""); err != nil {
		return "", nil, err
	}
	kept, content, err := r.open(ctx, id, true)
	return path.Ext(kept.File), content, err
}
