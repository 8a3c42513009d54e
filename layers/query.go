package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Query runs a user's read-only query over the published views, and leaves w open.
func (l *Loader) Query(ctx context.Context, query string, w export.Writer) error {
	query = project.QuoteNames(query)
	if err := l.warehouse.Guard(ctx, query); err != nil {
		return err
	}
	ctx, err := l.AsDefined(ctx, l.namedIn(query)...)
	if err == nil {
		err = l.tellArchived(ctx, query)
	}
	if err != nil {
		return err
	}
	return l.reader.Select(warehouse.With(ctx, warehouse.Settings{"readonly": "1"}), query, nil, w)
}

// tellArchived names the months that a query cannot see. A KPI's view has those that its rollup has.
func (l *Loader) tellArchived(ctx context.Context, query string) error {
	names := project.Expression{Text: query}.Names()
	for _, feed := range l.namedIn(query) {
		state, err := l.control.Feed(ctx, feed.Name)
		if err != nil {
			return err
		}
		lacking := slices.DeleteFunc(state.Snapshot.Away(), func(m control.Month) bool {
			return !slices.Contains(names, feed.Name) && !state.Snapshot.Rollups.Lack(m)
		})
		if away := Archived(feed, lacking); away != nil {
			l.options.Notify(away.Error())
		}
	}
	return nil
}

// namedIn lists the feeds that some SQL may read, by their own views or those of their KPIs.
func (l *Loader) namedIn(sql string) []*project.Feed {
	return slices.DeleteFunc(slices.Clone(l.project.Feeds), func(feed *project.Feed) bool {
		viaKPI := slices.ContainsFunc(l.project.KPIs, func(k *project.KPI) bool { return k.Feed == feed && strings.Contains(sql, k.View()) })
		return !viaKPI && !strings.Contains(sql, feed.Name)
	})
}

// AsDefined gives a context under which users' SQL finds these feeds as their files describe them, also before a load
// has made or migrated their views.
func (l *Loader) AsDefined(ctx context.Context, feeds ...*project.Feed) (context.Context, error) {
	if len(feeds) == 0 {
		return ctx, nil
	}
	states, err := l.control.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	views, err := l.catalogue(ctx, nil)
	if err != nil {
		return nil, err
	}
	var standIns []warehouse.StandIn
	for _, feed := range feeds {
		state := states[feed.Name]
		if err := l.catchUp(ctx, feed, state, views); err != nil {
			return nil, err
		}
		query, err := l.standInFor(ctx, feed, state.Shape)
		if _, refused := errors.AsType[*project.Error](err); refused {
			l.options.Notify(err.Error()) // the stored view can still be read
		} else if err != nil {
			return nil, err
		}
		rows := tablesOf(l.warehouse.Databases, feed).view.String()
		if query != "" {
			standIns, rows = append(standIns, warehouse.StandIn{Name: feed.Name, Query: query}), "("+query+")"
		}
		for _, derived := range l.options.Derived {
			more := derived.StandIns(warehouse.WithStandIns(ctx, standIns), feed, state.Snapshot, rows, func(view string) bool {
				_, exists := views[warehouse.Table{Database: l.warehouse.Published, Name: view}]
				return exists
			})
			if away := Archived(feed, state.Snapshot.Away()); away != nil && more != nil {
				l.notify(feed, "the views of its new or changed KPIs lack some months: %v", away)
			}
			standIns = append(standIns, more...)
		}
	}
	return warehouse.WithStandIns(ctx, standIns), nil
}

// standInFor is empty for a feed whose view fits its file.
func (l *Loader) standInFor(ctx context.Context, feed *project.Feed, shape *control.Shape) (string, error) {
	if fits(feed, shape) {
		return "", nil
	}
	t := tablesOf(l.warehouse.Databases, feed)
	if shape == nil {
		return noRows(t.publishedDefinition()), nil
	}
	if _, _, refusal := l.wayToShape(ctx, feed, *shape); refusal != nil {
		return "", refusal
	}
	if convertible, err := l.convertible(ctx, feed, shape); err != nil {
		return "", err
	} else if !convertible {
		return noRows(t.publishedDefinition()), nil
	}
	return fmt.Sprintf("SELECT %s FROM %s", t.converted(*shape, func(field *project.Field) string {
		if field.Mask.Kind != project.MaskHash {
			return l.masked(field)
		}
		// An error would quote the query, and so the key.
		l.notify(feed, "%s is null until `decant run %s` has hashed it", field.Name, feed.Name)
		return "NULL"
	}), t.view), nil
}

// catchUp moves a view that a load left behind when it was killed after its commit. It shows what is stored, and migrates nothing.
func (l *Loader) catchUp(ctx context.Context, feed *project.Feed, state control.FeedState, views catalogue) error {
	if state.Shape == nil || l.unlocked {
		return nil
	}
	t := tablesOf(l.warehouse.Databases, feed)
	if _, digest := t.viewOf(*state.Shape, state.Snapshot); views[t.view] == digest {
		return nil
	}
	// If the lock is taken, its holder is about to move the view.
	return l.control.IfFree(ctx, feed.Name, func() error {
		state, err := l.control.Feed(ctx, feed.Name)
		if err != nil {
			return err
		}
		return l.custodyOf(feed, control.Unlocked(state)).replaceViews(ctx)
	})
}
