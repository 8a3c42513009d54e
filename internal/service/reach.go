package service

import (
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// Need demands a role.
func (r *Request) Need(role string) error {
	if !r.Who.Has(role) {
		return Forbidden("this needs the role " + role)
	}
	return nil
}

// needUnlimited demands a role over everything, for what spans the feeds.
func (r *Request) needUnlimited(role string) error {
	if r.Who.Limited() && r.Who.Has(role) {
		return Forbidden("this spans all feeds and rows, and your rights are limited to some")
	}
	return r.Need(role)
}

// Feeds lists the feeds and dictionaries that are within reach.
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
		return nil, Forbidden(fmt.Sprintf("%q is not among the feeds that you may use", name))
	}
	return nil, NotFound(err.Error())
}

// wholeFeed is feed, for what touches all of its rows.
func (r *Request) wholeFeed(role, name string) (*project.Feed, error) {
	feed, err := r.feed(role, name)
	if err == nil && r.Who.Scoped() {
		return nil, Forbidden("this touches all of the feed's rows, and your rights are limited to some")
	}
	return feed, err
}

// feedsNamed is the feed of a query's `feed`, or without one all that are within reach.
func (r *Request) feedsNamed(role, name string) ([]*project.Feed, error) {
	if name == "" {
		return r.Feeds(), r.Need(role)
	}
	feed, err := r.feed(role, name)
	if missing, is := errors.AsType[NotFound](err); is {
		err = invalid("feed", "%s", missing)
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
