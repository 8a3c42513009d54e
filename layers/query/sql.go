// Package query reads published rows: users' SQL, lists, the rows behind a batch's counts, and the checks of definitions.
package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Reader reads published rows. It takes no lock, and changes nothing.
type Reader struct {
	Feeds feedtable.Reader
	// Users runs the queries that people have written.
	Users  warehouse.Reader
	Views  []Views
	Notify func(message string)
	// AsFiled ignores the stored views of KPIs, which keep their old columns until the next load.
	AsFiled bool
}

// Views are published beside a feed's own, as those of KPIs are.
type Views interface {
	// StandIns gives queries over the feed's rows for the views that are still to be made.
	StandIns(ctx context.Context, feed *project.Feed, now control.Snapshot, rows string, exists func(view string) bool) []warehouse.StandIn
}

// Select runs a user's read-only query over the published views, and leaves w open.
func (r Reader) Select(ctx context.Context, query string, w export.Writer) error {
	runnable, err := r.runnable(ctx, query)
	if err == nil {
		ctx, err = r.AsDefined(ctx, r.NamedIn(query)...)
	}
	if err == nil {
		err = r.tellArchived(ctx, query)
	}
	if err != nil {
		return err
	}
	return r.Users.SelectForUser(ctx, runnable, asWritten{w, query})
}

// runnable rewrites a query, and guards it. A refusal counts its places in the query as it was written, if that is refused too.
func (r Reader) runnable(ctx context.Context, query string) (string, error) {
	runnable := usersql.Runnable(query)
	if err := r.Feeds.Warehouse.Guard(ctx, runnable); err != nil {
		return "", cmp.Or(r.Feeds.Warehouse.Guard(ctx, usersql.QuoteNames(query)), err)
	}
	return runnable, nil
}

// asWritten heads each column as the user's own query would.
type asWritten struct {
	export.Writer
	query string
}

func (w asWritten) Header(columns []export.Column) error {
	for i, column := range columns {
		columns[i].Name = usersql.AsWritten(w.query, column.Name)
	}
	return w.Writer.Header(columns)
}

// tellArchived names the months that a query cannot see. A KPI's view has those that its rollup has.
func (r Reader) tellArchived(ctx context.Context, query string) error {
	names := project.Expression{Text: query}.Names()
	for _, feed := range r.NamedIn(query) {
		state, err := r.Feeds.Ledger.Feed(ctx, feed.Name)
		if err != nil {
			return err
		}
		lacking := slices.DeleteFunc(state.Snapshot.Away(), func(m control.Month) bool {
			return !slices.Contains(names, feed.Name) && !state.Snapshot.Rollups.Lack(m)
		})
		if away := feedtable.Archived(feed, lacking); away != nil {
			r.Notify(away.Error())
		}
	}
	return nil
}

// NamedIn lists the feeds that some SQL may read, by their own views or those of their KPIs.
func (r Reader) NamedIn(sql string) []*project.Feed {
	return slices.DeleteFunc(slices.Clone(r.Feeds.Project.Feeds), func(feed *project.Feed) bool {
		viaKPI := slices.ContainsFunc(r.Feeds.Project.KPIs, func(k *project.KPI) bool { return k.Feed == feed && strings.Contains(sql, k.View()) })
		return !viaKPI && !strings.Contains(sql, feed.Name)
	})
}

// AsDefined gives a context under which users' SQL finds these feeds as their files describe them, also before a load
// has made or migrated their views.
func (r Reader) AsDefined(ctx context.Context, feeds ...*project.Feed) (context.Context, error) {
	if len(feeds) == 0 {
		return ctx, nil
	}
	states, err := r.Feeds.Ledger.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	views, err := r.Feeds.Catalogue(ctx, nil)
	if err != nil {
		return nil, err
	}
	var standIns []warehouse.StandIn
	for _, feed := range feeds {
		state := states[feed.Name]
		query, err := r.standInFor(ctx, feed, state.Schema)
		if _, refused := errors.AsType[*project.Error](err); refused {
			r.Notify(err.Error()) // the stored view can still be read
		} else if err != nil {
			return nil, err
		}
		rows := feedtable.Of(r.Feeds.Warehouse.Databases, feed).View.String()
		if query != "" {
			standIns, rows = append(standIns, warehouse.StandIn{Name: feed.Name, Query: query}), "("+query+")"
		}
		for _, beside := range r.Views {
			more := beside.StandIns(warehouse.WithStandIns(ctx, standIns), feed, state.Snapshot, rows, func(view string) bool {
				_, exists := views[warehouse.Table{Database: r.Feeds.Warehouse.Published, Name: view}]
				return exists && !r.AsFiled
			})
			if away := feedtable.Archived(feed, state.Snapshot.Away()); away != nil && more != nil {
				r.Notify(message.Text("kpi.views_lack_months", "feed", feed.Name, "cause", away))
			}
			standIns = append(standIns, more...)
		}
	}
	return warehouse.WithStandIns(ctx, standIns), nil
}

// standInFor is empty for a feed whose view fits its file.
func (r Reader) standInFor(ctx context.Context, feed *project.Feed, schema *control.Schema) (string, error) {
	if feedtable.Fits(feed, schema) {
		return "", nil
	}
	t := feedtable.Of(r.Feeds.Warehouse.Databases, feed)
	if schema == nil {
		return feedtable.NoRows(t.PublishedDefinition()), nil
	}
	if _, refusal := r.Feeds.Migration(ctx, feed, *schema); refusal != nil {
		return "", refusal
	}
	if convertible, err := r.Feeds.Convertible(ctx, feed, schema); err != nil {
		return "", err
	} else if !convertible {
		return feedtable.NoRows(t.PublishedDefinition()), nil
	}
	return fmt.Sprintf("SELECT %s FROM %s", t.Converted(*schema, func(field *project.Field) string {
		if field.Mask.Kind != project.MaskHash {
			return r.Feeds.Secrets.Masked(field)
		}
		// An error would quote the query, and so the key.
		r.Notify(message.Text("mask.not_hashed_yet", "feed", feed.Name, "column", field.Name))
		return "NULL"
	}), t.View), nil
}
