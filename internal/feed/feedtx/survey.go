package feedtx

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// survey is one listing of all feeds' tables. It holds for a feed until somebody takes that feed's lock.
type survey struct {
	// handovers were read before the listing.
	handovers map[string]string
	byFeed    map[string]feedtable.Catalogue
	// derived are the participants' views.
	derived feedtable.Catalogue
}

// Surveyed gives a Manager for one pass over many feeds. It lists their tables once, so that recovering a sound feed takes no statement.
func (m *Manager) Surveyed(ctx context.Context) (*Manager, error) {
	if m.unlocked {
		return m, nil
	}
	handovers, err := m.Control.Handovers(ctx)
	if err != nil || len(handovers) == 0 {
		return m, err
	}
	all, err := m.Reader.Tables(ctx, "true")
	other := *m
	other.survey = &survey{handovers: handovers, byFeed: map[string]feedtable.Catalogue{}, derived: feedtable.Catalogue{}}
	for table, comment := range all {
		if table.Database == m.Warehouse.Published && (strings.HasPrefix(table.Name, project.KPIViewPrefix) || table.Name == feedtable.ArchivedView) {
			other.survey.derived[table] = comment
		}
		feed, _, _ := strings.Cut(strings.TrimPrefix(table.Name, project.RejectsViewPrefix), "@")
		if other.survey.byFeed[feed] == nil {
			other.survey.byFeed[feed] = feedtable.Catalogue{}
		}
		other.survey.byFeed[feed][table] = comment
	}
	return &other, err
}

// recall takes what exists from the survey, if nobody has had the lock since.
func (c *Locked) recall() bool {
	s := c.manager.survey
	if c.recalled = s != nil && c.Lock.Handover != "" && c.Lock.Handover == s.handovers[c.Feed.Name]; c.recalled {
		c.existing = maps.Clone(s.derived)
		maps.Copy(c.existing, s.byFeed[c.Feed.Name])
	}
	return c.recalled
}

// list asks ClickHouse for the feed's tables, and the participants' views.
func (c *Locked) list(ctx context.Context) (err error) {
	c.existing, err = c.Reader.Tables(ctx, fmt.Sprintf("%s OR startsWith(name, %s) OR name = %s",
		feedtable.NamedAfter(c.Feed), warehouse.Text(project.KPIViewPrefix), warehouse.Text(feedtable.ArchivedView)))
	c.recalled = false
	return err
}
