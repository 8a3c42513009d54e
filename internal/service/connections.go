package service

import (
	"context"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/probe"
	"github.com/decant-etl/decant/internal/project"
)

// Connection names a server. Its address is left out, since it may hold a secret.
type Connection struct {
	Name   string   `json:"name"`
	Scheme string   `json:"scheme" doc:"Empty while a variable of its address is not set."`
	Feeds  []string `json:"feeds" doc:"Those that read from it."`
}

// Connections lists the project's connections.
func (a Health) Connections(_ context.Context, page *Page) (*List[Connection], error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	}
	var all []Connection
	for _, name := range a.r.Project.ConnectionNames() {
		c := Connection{Name: name, Feeds: []string{}}
		if address, err := a.r.Project.Address(name); err == nil {
			c.Scheme = strings.ToLower(address.Scheme)
		}
		for _, feed := range a.r.Project.Feeds {
			if feed.Source.Connection == name {
				c.Feeds = append(c.Feeds, feed.Name)
			}
		}
		all = append(all, c)
	}
	return pageOf(all, page)
}

// Trial is how the test of a connection went.
type Trial struct {
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// TestConnection connects, or sends a channel a test notice.
func (a Health) TestConnection(ctx context.Context, name string) (*Trial, error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	} else if _, known := a.r.Project.Connections[name]; !known {
		return nil, NotFound{project.UnknownName("noun.connection", name, a.r.Project.ConnectionNames())}
	} else if err := a.r.Audit(ctx, "test connection", name, ""); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(a.r.Project.API.Timeout))
	defer cancel()
	detail, err := probe.Connection(ctx, a.r.Project, name)
	if err != nil {
		detail = err.Error()
	}
	return &Trial{err == nil, detail}, nil
}
