package service

import (
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/approval"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/query"
)

// Dictionary says what a dictionary's entries are made of.
type Dictionary struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Key         []string `json:"key" doc:"The columns that tell its entries apart."`
	Columns     []string `json:"columns" doc:"Those that an edit can set."`
	Version     uint32   `json:"version"`
}

// List lists those that are within reach.
func (a Dictionaries) List(ctx context.Context, page *Page) (*List[Dictionary], error) {
	feeds, err := a.r.feedsNamed(access.Operator, "")
	if err != nil {
		return nil, err
	}
	states, err := a.r.control.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	var all []Dictionary
	for _, feed := range slices.DeleteFunc(feeds, func(feed *project.Feed) bool { return !feed.Dictionary }) {
		d := Dictionary{Name: feed.Name, Description: feed.Description, Key: feed.Identity(), Version: states[feed.Name].Snapshot.Mark}
		for _, column := range feed.Columns {
			d.Columns = append(d.Columns, column.Name)
		}
		all = append(all, d)
	}
	return pageOf(all, page)
}

func dictionary(feed *project.Feed, err error) (*project.Feed, error) {
	if err == nil && !feed.Dictionary {
		return nil, notFound("request.not_a_dictionary", "name", feed.Name)
	}
	return feed, err
}

// Entries writes a page of a dictionary's entries, and gives the next page's cursor. It leaves w open.
func (a Dictionaries) Entries(ctx context.Context, name string, q *RowQuery, w export.Writer) (next *string, err error) {
	d, err := dictionary(a.r.feed(access.Operator, name))
	if err != nil {
		return nil, err
	}
	return a.r.Batches.rows(ctx, d, query.RowFilter{}, q, w)
}

// EntryEdit changes the entry whose key is among the values.
type EntryEdit struct {
	Edit   string            `json:"edit" enum:"set,remove,reset" doc:"reset lets the source count again: for one entry or, without values, for all."`
	Values map[string]string `json:"values,omitempty"`
	Was    map[string]string `json:"was,omitempty" doc:"What some of the values were when they were read. The edit is refused if one has become something else."`
}

// EditEntry makes a batch of the dictionary. The edit outlasts later loads of its source.
func (a Dictionaries) EditEntry(ctx context.Context, name string, e EntryEdit) (*List[Batch], error) {
	d, err := dictionary(a.r.wholeFeed(access.Operator, name))
	how := layers.Amendment(e.Edit)
	switch {
	case err != nil:
		return nil, err
	case how != layers.SetEntry && how != layers.RemoveEntry && how != layers.ResetEntry:
		return nil, invalid("edit", "request.edit_action_invalid")
	case d.Masked():
		return nil, invalid("name", "request.dictionary_masked", "dictionary", name)
	}
	if err := a.r.Approvals.divert(ctx, approval.Action{Name: approval.Edit, Feed: name, How: how, Cells: e.Values, Was: e.Was}); err != nil {
		return nil, err
	}
	return a.r.Batches.making(ctx, "edit dictionary", name, described(e), func(ctx context.Context) ([]*control.Batch, error) {
		return a.r.app.Loader.Edit(ctx, d, how, e.Values, e.Was)
	})
}

// Revision is one change to an entry.
type Revision struct {
	Version uint32            `json:"version"`
	Batch   int64             `json:"batch"`
	Event   string            `json:"event"`
	By      string            `json:"by"`
	At      *time.Time        `json:"at"`
	Key     string            `json:"key"`
	Before  map[string]string `json:"before"`
	After   map[string]string `json:"after"`
}

// RevisionQuery narrows a dictionary's history.
type RevisionQuery struct {
	Key   string `query:"key" doc:"An entry's key, with \", \" between its parts."`
	Batch int64  `query:"batch" doc:"What one batch changed, or would if it is held."`
	Named
}

// Revisions lists a dictionary's changes, newest first.
func (a Dictionaries) Revisions(ctx context.Context, q *RevisionQuery) (*List[Revision], error) {
	d, err := dictionary(a.r.wholeFeed(access.Operator, q.Name))
	if err != nil {
		return nil, err
	}
	offset, err := q.number()
	if err != nil {
		return nil, err
	}
	var all []Revision
	filter := control.RevisionFilter{Feed: d.Name, Key: q.Key, Batch: q.Batch, Last: int(min(offset, 1<<30)) + q.size() + 1}
	err = a.r.control.Revisions(ctx, filter, func(r *control.Revision) error {
		all = append(all, Revision{r.Version, r.Batch, string(r.Event), r.Actor, a.r.local(&r.At), r.Key, r.Before, r.After})
		return nil
	})
	slices.Reverse(all)
	if err != nil {
		return nil, err
	}
	return pageOf(all, &q.Page)
}
