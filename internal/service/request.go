package service

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Request is one request of one identity. It sees one reading of the project's files throughout.
// Its own methods check rights, limits and the audit trail, and its areas do the work.
type Request struct {
	// Who has, in its scope, all that lies below the values that it was granted.
	Who     access.Identity
	Project *project.Project

	Approvals    Approvals
	Archive      Archive
	Batches      Batches
	Branches     Branches
	Dictionaries Dictionaries
	Files        Files
	Health       Health
	Jobs         Jobs
	KPIs         KPIs
	Models       Models
	Rejects      Rejects
	Reports      Reports
	SQL          SQL
	Tokens       Tokens
	Users        Users

	// granted is Who with its rights as they are stored.
	granted access.Identity
	remarks remarks
	service *Service
	app     *app.App
	control *control.Store
}

// The areas of the service, each on behalf of one request.
type (
	Approvals    struct{ r *Request }
	Archive      struct{ r *Request }
	Batches      struct{ r *Request }
	Branches     struct{ r *Request }
	Dictionaries struct{ r *Request }
	Files        struct{ r *Request }
	Health       struct{ r *Request }
	Jobs         struct{ r *Request }
	KPIs         struct{ r *Request }
	Models       struct{ r *Request }
	Rejects      struct{ r *Request }
	Reports      struct{ r *Request }
	SQL          struct{ r *Request }
	Tokens       struct{ r *Request }
	Users        struct{ r *Request }
)

// Area is any of them.
type Area interface{ ~struct{ r *Request } }

// AreaOf gives one of a request's areas by its type.
func AreaOf[A Area](r *Request) A { return A{r} }

// Admit starts a request, within the identity's rate.
func (s *Service) Admit(ctx context.Context, who access.Identity) (*Request, error) {
	site := s.Server.Site()
	wired, perSecond := site.App(), site.Project.API.Rate
	if wired == nil {
		return nil, ErrStarting
	} else if !s.throttle.Bucket(who.Account, rate.Limit(perSecond), 2*int(perSecond)).Allow() {
		return nil, ErrTooFast
	}
	scope, err := s.trees.covered(ctx, wired, who.Scope)
	if err != nil {
		return nil, err
	}
	r := &Request{Who: who, Project: site.Project, granted: who, service: s, control: wired.Stores.Control}
	r.Who.Scope = scope
	r.app = wired.As(who.Name, func(message string) {
		s.Server.Log.Info(message, "actor", who.Name)
		r.remarks.add(message)
	})
	r.Archive, r.Batches, r.Branches, r.Dictionaries, r.Files, r.Health = Archive{r}, Batches{r}, Branches{r}, Dictionaries{r}, Files{r}, Health{r}
	r.Jobs, r.KPIs, r.Rejects, r.Tokens, r.Users = Jobs{r}, KPIs{r}, Rejects{r}, Tokens{r}, Users{r}
	r.Approvals, r.Models, r.Reports, r.SQL = Approvals{r}, Models{r}, Reports{r}, SQL{r}
	return r, nil
}

// query runs a read in its turn. The timeout, which for a whole list is a download's, cancels it in ClickHouse too.
func (r *Request) query(ctx context.Context, whole bool, read func(context.Context) error) error {
	timeout := r.Project.API.Timeout
	if whole {
		timeout = r.Project.API.DownloadTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeout))
	defer cancel()
	deadline, _ := ctx.Deadline()
	select {
	case r.service.turns <- struct{}{}:
		defer func() { <-r.service.turns }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// A connection with the same deadline may time out before the context does.
	if err := read(ctx); err != nil && time.Now().After(deadline) {
		return context.DeadlineExceeded
	} else if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

// local gives a time in the project's zone, to the second, and nil for none.
func (r *Request) local(t *time.Time) *time.Time {
	if t == nil || t.IsZero() {
		return nil
	}
	return new(t.In(r.Project.Zone).Truncate(time.Second))
}
