// Package desk does what the API and the console are asked to, on somebody's behalf. Roles, limits and the
// audit trail are enforced here and nowhere else, so that no route can go round them.
//
// The tags of its queries and results describe them for the API.
package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/serve"
	"github.com/decant-etl/decant/layers"
)

// maxQueries at once leave ClickHouse room for the loads. Others wait for their turn, within their timeout.
const maxQueries = 4

// Forbidden is a request that the asker has no right to.
type Forbidden string

func (e Forbidden) Error() string { return string(e) }

// NotFound is a request for something that does not exist.
type NotFound string

func (e NotFound) Error() string { return string(e) }

// Refused is a change that could not be made as things stand. Its reason is for the asker to read.
type Refused struct{ error }

func (e Refused) Unwrap() error { return e.error }

// The reasons to come back later.
var (
	ErrStarting = errors.New("the stores are not open yet")
	ErrTooFast  = errors.New("too many requests; slow down")
)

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

// Need demands a role.
func (v *Visit) Need(role string) error {
	if !v.Who.Has(role) {
		return Forbidden("this needs the role " + role)
	}
	return nil
}

// needUnlimited demands a role over everything, for what spans the feeds.
func (v *Visit) needUnlimited(role string) error {
	if v.Who.Limited() && v.Who.Has(role) {
		return Forbidden("this spans all feeds and rows, and your rights are limited to some")
	}
	return v.Need(role)
}

// Feeds lists the feeds and dictionaries that are within reach.
func (v *Visit) Feeds() []*project.Feed {
	return slices.DeleteFunc(slices.Clone(v.Project.Feeds), func(feed *project.Feed) bool { return !v.Who.Reaches(feed) })
}

// feed finds one that is within reach. Its error names no other.
func (v *Visit) feed(role, name string) (*project.Feed, error) {
	if err := v.Need(role); err != nil {
		return nil, err
	}
	feed, err := v.Project.Feed(name)
	if err == nil && v.Who.Reaches(feed) {
		return feed, nil
	} else if v.Who.Limited() {
		return nil, Forbidden(fmt.Sprintf("%q is not among the feeds that you may use", name))
	}
	return nil, NotFound(err.Error())
}

// wholeFeed is feed, for what touches all of its rows.
func (v *Visit) wholeFeed(role, name string) (*project.Feed, error) {
	feed, err := v.feed(role, name)
	if err == nil && v.Who.Scoped() {
		return nil, Forbidden("this touches all of the feed's rows, and your rights are limited to some")
	}
	return feed, err
}

// feedsNamed is the feed of a query's `feed`, or without one all that are within reach.
func (v *Visit) feedsNamed(role, name string) ([]*project.Feed, error) {
	if name == "" {
		return v.Feeds(), v.Need(role)
	}
	feed, err := v.feed(role, name)
	if missing, is := errors.AsType[NotFound](err); is {
		err = invalid("feed", "%s", missing)
	}
	return []*project.Feed{feed}, err
}

func invalid(parameter, format string, args ...any) error {
	return project.InParameter(parameter, project.UsageError(fmt.Sprintf(format, args...)))
}

// Audit adds to the trail. What it records must not go ahead if it fails.
func (v *Visit) Audit(ctx context.Context, action, subject, detail string) error {
	return v.control.Audit(ctx, control.AuditEntry{Actor: v.Who.Name, Address: v.Who.Address, Action: action, Subject: subject, Detail: detail})
}

// described spells a query for the audit trail, without what was left empty.
func described[T RejectQuery | KPIQuery | Replay | Dismissal | EntryEdit | Restoration | control.Rights](query T) string {
	text, _ := json.Marshal(query) // it is plain data
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(text, &fields)
	maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool {
		return slices.Contains([]string{`""`, "null", "0", "false", "[]"}, string(value))
	})
	text, _ = json.Marshal(fields)
	return string(text)
}

// change audits a change, and then makes it even if the asker leaves. A failure is audited too.
func (v *Visit) change(ctx context.Context, action, subject, detail string, work func(context.Context) error) error {
	if err := v.Audit(ctx, action, subject, detail); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := work(ctx); err != nil {
		return Refused{errors.Join(err, v.Audit(ctx, action+" failed", subject, err.Error()))}
	}
	return nil
}

// query runs a read in its turn. The timeout cancels it in ClickHouse too.
func (v *Visit) query(ctx context.Context, whole bool, read func(context.Context) error) error {
	timeout := map[bool]project.Span{false: v.Project.API.Timeout, true: v.Project.API.DownloadTimeout}[whole]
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

// days turns two days, both included, into a start and an end. One that is left out is zero.
func (v *Visit) days(prefix, first, last string) (from, to time.Time, err error) {
	bounds := [2]time.Time{}
	for i, text := range []string{first, last} {
		day, err := time.Parse("2006-1-2", strings.ReplaceAll(strings.TrimSpace(text), "/", "-"))
		if text == "" {
			continue
		} else if err != nil || day.Year() < 1900 || day.Year() > 2261 {
			return from, to, invalid(prefix+[]string{"from", "to"}[i], "%q is not a day from 1900 to 2261; write one such as 2024-03-05", text)
		}
		bounds[i] = project.FirstShowing(day.AddDate(0, 0, i), v.Project.Zone)
	}
	if first != "" && last != "" && !bounds[0].Before(bounds[1]) {
		return from, to, invalid(prefix+"to", "the range ends before it starts")
	}
	return bounds[0], bounds[1], nil
}

// conditions reads a list of COLUMN=VALUE. Values of one column are alternatives.
func conditions(where []string) (map[string][]string, error) {
	values := map[string][]string{}
	for _, condition := range where {
		name, value, found := strings.Cut(condition, "=")
		if name = strings.TrimSpace(name); !found {
			return nil, invalid("where", "write %q as COLUMN=VALUE", condition)
		}
		values[name] = append(values[name], value)
	}
	return values, nil
}
