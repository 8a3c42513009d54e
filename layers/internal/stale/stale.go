// Package stale finds the rows that differ from what their lookups give now. It only reads.
//
// A feed's snapshot keeps the last finding, with the marks as of which it holds. The ledger and the dictionaries' own
// changes tell which days can have come to differ since, and only the rows of those are compared again.
package stale

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// Ledger is the part of the control store that tells what has happened since a finding.
type Ledger interface {
	Rewrites(ctx context.Context, feed *project.Feed, last, next *control.Staleness) ([]control.Rewrite, error)
	UndoneSince(ctx context.Context, feed string, after uint32) (bool, error)
	LastWithOtherMarks(ctx context.Context, feed string, marks map[string]uint32) (uint32, error)
}

// Finder compares one project's feeds with their lookups.
type Finder struct {
	Reader feedtable.Reader
	Ledger Ledger
	// Substitutes has a query in place of the published rows of some dictionaries, for a dry run.
	Substitutes map[string]string
}

// Comparison has a feed and the dictionaries of its tracked lookups, each as of one moment.
type Comparison struct {
	finder       Finder
	feed         *project.Feed
	own          feedtable.Contents
	dictionaries map[string]feedtable.Contents
	inputs       transform.Inputs
}

// Open reads where they stand.
func (f Finder) Open(ctx context.Context, feed *project.Feed) (c *Comparison, err error) {
	c = &Comparison{
		finder: f, feed: feed, dictionaries: map[string]feedtable.Contents{},
		inputs: transform.Inputs{Secrets: f.Reader.Secrets, Entries: map[string]string{}, Marks: map[string]uint32{}},
	}
	if c.own, err = f.Reader.Published(ctx, feed); err != nil {
		return nil, err
	}
	for _, lookup := range feed.TrackedLookups() {
		if _, known := c.dictionaries[lookup.Name]; known {
			continue
		}
		contents, err := f.Reader.Published(ctx, lookup.Dictionary)
		if err != nil {
			return nil, err
		}
		c.dictionaries[lookup.Name], c.inputs.Marks[lookup.Name], c.inputs.Entries[lookup.Name] = contents, contents.Mark, contents.Rows()
		if substitute, found := f.Substitutes[lookup.Name]; found {
			c.inputs.Entries[lookup.Name] = substitute
		}
	}
	return c, nil
}

// Continues tells whether a finding is of the feed's present lookups, so that Update need not read all rows.
func (c *Comparison) Continues(last *control.Staleness) bool {
	return last != nil && last.Definition == c.definition()
}

// Ready is false while a dictionary's tables have been made anew and not filled, when all rows would seem to have lost their entries.
func (c *Comparison) Ready() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(c.dictionaries)), func(d feedtable.Contents) bool { return d.Floor > d.Mark })
}

func (c *Comparison) definition() string {
	lookups, _ := json.Marshal(c.feed.TrackedLookups()) // they are plain data
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(lookups, c.feed.Time, c.feed.Zone, c.own.Since, c.own.Rebuild.Attempt)))
}

// Finding is a feed's stale rows as they are now.
type Finding struct {
	*control.Staleness
	// Compared has those of its days that were compared anew.
	Compared []string
	// Read is set if any of the feed's rows had to be read.
	Read bool
}

// Update brings a finding, which may be nil, up to date.
func (c *Comparison) Update(ctx context.Context, last *control.Staleness) (Finding, error) {
	found := Finding{Staleness: &control.Staleness{Through: c.own.Mark, Marks: c.inputs.Marks, Definition: c.definition(), Days: map[string]control.StaleDay{}}}
	if c.own.Mark == 0 {
		return found, nil
	}
	reach, err := c.reachBetween(ctx, last, found.Staleness)
	if err != nil {
		return found, err
	} else if c.Continues(last) {
		maps.Copy(found.Days, last.Days)
	}
	for _, month := range c.own.Away() {
		all := daysOf(month)
		if reach.archive || slices.ContainsFunc(all, func(day string) bool { return reach.has(day) || found.Days[day].Dictionaries != nil }) {
			found.Unchecked = append(found.Unchecked, month)
		}
		for _, day := range all {
			delete(found.Days, day)
			delete(reach.listed, day)
		}
	}
	if found.Read = !reach.empty(); !found.Read {
		return found, nil
	}
	maps.DeleteFunc(found.Days, func(day string, _ control.StaleDay) bool { return reach.has(day) })
	compared, err := c.compare(ctx, reach.days)
	if err != nil {
		return found, err
	}
	return found, c.finder.Reader.Warehouse.Each(ctx, transform.StaleDays(c.own.Tables, compared), nil, func(row warehouse.Row) error {
		var day string
		var stale control.StaleDay
		err := row.Scan(&day, &stale.Rows, &stale.Doubtful, &stale.Dictionaries)
		found.Days[day], found.Compared = stale, append(found.Compared, day)
		return err
	})
}

// Rows is a query for the rows of some days that are stale or doubtful by any of some dictionaries, and stale by none of the spared ones.
// It leaves out the versions of a history that have lost their entry, since a history cannot turn one away.
func (c *Comparison) Rows(ctx context.Context, listed, dictionaries, spared []string) (string, error) {
	var wanted days
	wanted.add(listed...)
	compared, err := c.compare(ctx, wanted)
	query := fmt.Sprintf("SELECT %s FROM %s WHERE hasAny(arrayConcat(_stale, _doubtful), [%s])", c.own.Tables.StoredColumns(), compared, warehouse.List(dictionaries, warehouse.Text))
	if spared != nil {
		query += fmt.Sprintf(" AND NOT hasAny(_stale, [%s])", warehouse.List(spared, warehouse.Text))
	}
	if c.feed.Load == project.SCD2 {
		query += " AND NOT _unmatched"
	}
	return query, err
}

// compare leaves out the late rows of archived months, which cannot be changed without the rest.
func (c *Comparison) compare(ctx context.Context, wanted days) (_ string, err error) {
	outdated := map[string]uint32{}
	for _, lookup := range c.feed.TrackedLookups() {
		if _, substituted := c.finder.Substitutes[lookup.Name]; substituted {
			outdated[lookup.Name] = c.own.Mark
		} else if !transform.Comparable(c.feed, lookup) && err == nil {
			outdated[lookup.Name], err = c.finder.Ledger.LastWithOtherMarks(ctx, c.feed.Name, map[string]uint32{lookup.Name: c.inputs.Marks[lookup.Name]})
		}
	}
	t := c.own.Tables
	rows := fmt.Sprintf("(%s AND %s AND NOT %s)", t.LiveRows(c.own.Snapshot, t.StoredColumns()), wanted.hold(t.Time()), feedtable.InMonths(t.Time(), c.own.Away()...))
	return transform.Compared(c.feed, c.inputs, rows, outdated), err
}
