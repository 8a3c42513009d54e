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
func (v *Visit) Connections(_ context.Context, page *Page) (*List[Connection], error) {
	if err := v.needUnlimited(access.Admin); err != nil {
		return nil, err
	}
	var all []Connection
	for _, name := range v.Project.ConnectionNames() {
		c := Connection{Name: name, Feeds: []string{}}
		if address, err := v.Project.Address(name); err == nil {
			c.Scheme = strings.ToLower(address.Scheme)
		}
		for _, feed := range v.Project.Feeds {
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
func (v *Visit) TestConnection(ctx context.Context, name string) (*Trial, error) {
	if err := v.needUnlimited(access.Admin); err != nil {
		return nil, err
	} else if _, known := v.Project.Connections[name]; !known {
		return nil, NotFound(project.Unknown("connection", name, v.Project.ConnectionNames()))
	} else if err := v.Audit(ctx, "test connection", name, ""); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(v.Project.API.Timeout))
	defer cancel()
	detail, err := probe.Connection(ctx, v.Project, name)
	if err != nil {
		detail = err.Error()
	}
	return &Trial{err == nil, detail}, nil
}
