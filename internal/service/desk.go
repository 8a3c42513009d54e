// Package service does what the API and the console are asked to, on somebody's behalf. Roles, limits and the
// audit trail are enforced here, so that no route can go round them. Only posted records and the metrics
// have their rights checked in package api, since they must work while a store is down.
//
// The tags of its queries and results describe them for the API.
package service

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/serve"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

// maxQueries at once leave ClickHouse room for the loads. Others wait for their turn, within their timeout.
const maxQueries = 4

// Desk serves one server's requests.
type Desk struct {
	Server *serve.Server

	door     access.Door
	throttle access.Throttle
	answers  *answerCache
	turns    chan struct{}
	editing  sync.Mutex
}

// New makes a desk for a server.
func New(server *serve.Server) *Desk {
	return &Desk{Server: server, answers: newAnswerCache(), turns: make(chan struct{}, maxQueries)}
}

// Visit is one request of one identity. It sees one reading of the project's files throughout.
type Visit struct {
	Who     access.Identity
	Project *project.Project

	desk    *Desk
	engines *serve.Engines
	control *control.Store
	loader  *layers.Loader
}

// Admit starts a visit, within the identity's rate.
func (d *Desk) Admit(who access.Identity) (*Visit, error) {
	site := d.Server.Site()
	engines, perSecond := site.Engines(), site.Project.API.Rate
	if engines == nil {
		return nil, ErrStarting
	} else if !d.throttle.Bucket(who.Account, rate.Limit(perSecond), 2*int(perSecond)).Allow() {
		return nil, ErrTooFast
	}
	loader := engines.Loader.As(who.Name, func(message string) { d.Server.Log.Info(message, "actor", who.Name) })
	return &Visit{Who: who, Project: site.Project, desk: d, engines: engines, control: d.Server.Stores().Control, loader: loader}, nil
}

// query runs a read in its turn. The timeout, which for a whole list is a download's, cancels it in ClickHouse too.
func (v *Visit) query(ctx context.Context, whole bool, read func(context.Context) error) error {
	timeout := v.Project.API.Timeout
	if whole {
		timeout = v.Project.API.DownloadTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeout))
	defer cancel()
	select {
	case v.desk.turns <- struct{}{}:
		defer func() { <-v.desk.turns }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := read(ctx); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

// local gives a time in the project's zone, to the second, and nil for none.
func (v *Visit) local(t *time.Time) *time.Time {
	if t == nil || t.IsZero() {
		return nil
	}
	return new(t.In(v.Project.Zone).Truncate(time.Second))
}
