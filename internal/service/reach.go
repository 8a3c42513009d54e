package service

import (
	"errors"
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// Need demands a role.
func (r *Request) Need(role string) error {
	if !r.Who.Has(role) {
		return forbidden("access.role_needed", "role", role)
	}
	return nil
}

// needUnlimited demands a role over everything, for what spans the feeds.
func (r *Request) needUnlimited(role string) error {
	if r.Who.Limited() && r.Who.Has(role) {
		return forbidden("access.all_feeds_needed")
	}
	return r.Need(role)
}

// Feeds lists the feeds, dictionaries and models that are within reach.
func (r *Request) Feeds() []*project.Feed {
	return slices.DeleteFunc(slices.Clone(r.Project.Feeds), func(feed *project.Feed) bool { return !r.Who.Reaches(feed) })
}

// feed finds one that is within reach. Its error names no other.
func (r *Request) feed(role, name string) (*project.Feed, error) {
	if err := r.Need(role); err != nil {
		return nil, err
	}
	feed, err := r.Project.Feed(name)
	if err == nil && r.Who.Reaches(feed) {
		return feed, nil
	} else if r.Who.Limited() {
		return nil, forbidden("access.feed_forbidden", "feed", name)
	}
	return nil, NotFound{err}
}

// wholeFeed is feed, for what touches all of its rows. Those of a model come from all rows of its inputs.
func (r *Request) wholeFeed(role, name string) (*project.Feed, error) {
	feed, err := r.feed(role, name)
	if err == nil && r.Who.Scoped() {
		return nil, forbidden("access.all_rows_needed")
	} else if err == nil && r.lacksInputs(name) {
		return nil, forbidden("access.all_inputs_needed", "model", name)
	}
	return feed, err
}

func (r *Request) lacksInputs(name string) bool { return r.Who.LacksInputs(r.Project, name) }

// feedsNamed is the feed of a query's `feed`, or without one all that are within reach.
func (r *Request) feedsNamed(role, name string) ([]*project.Feed, error) {
	if name == "" {
		return r.Feeds(), r.Need(role)
	}
	feed, err := r.feed(role, name)
	if missing, is := errors.AsType[NotFound](err); is {
		err = blame("feed", missing.error)
	}
	return []*project.Feed{feed}, err
}

func namesOf(feeds []*project.Feed) []string {
	names := make([]string, len(feeds))
	for i, feed := range feeds {
		names[i] = feed.Name
	}
	return names
}
