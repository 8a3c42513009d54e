package kpi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// showArchived replaces the view of the archived months, unless its comment says that it is current.
func (k maintainer) showArchived(ctx context.Context, existing feedtable.Catalogue) error {
	if _, comment, err := k.archivedMonths(ctx); err != nil || comment == existing[k.published(feedtable.ArchivedView)] {
		return err
	}
	// All feeds share it, so it is written from what their snapshots say under its own lock.
	return k.stores.Control.Exclusively(ctx, []string{"@" + feedtable.ArchivedView}, func() error {
		query, comment, err := k.archivedMonths(ctx)
		if err != nil {
			return err
		}
		return k.replaceView(ctx, feedtable.ArchivedView, query, comment, existing)
	})
}

func (k maintainer) archivedMonths(ctx context.Context) (query, comment string, err error) {
	states, err := k.stores.Control.ArchivedFeeds(ctx)
	var entries []string
	add := func(view string, months []control.Month) {
		for _, month := range months {
			entries = append(entries, fmt.Sprintf("(%s, '%s-01')", warehouse.Text(view), month))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(states)) {
		add(name, states[name].Snapshot.Away())
	}
	for _, kpi := range k.project.KPIs {
		state, archived := states[kpi.Feed.Name]
		if !archived {
			continue
		}
		p, v := k.plans[kpi], view{snapshot: state.Snapshot}
		_, found := v.rollup(p)
		add(p.View(), v.lacking(p, found && p.varyingInView() == nil))
	}
	query = fmt.Sprintf("SELECT _entry.1 AS name, _entry.2 AS month FROM (SELECT arrayJoin(CAST([%s] AS Array(Tuple(String, Date32)))) AS _entry)", list(entries...))
	return query, fmt.Sprintf("the archived months that each view lacks, %.6x", sha256.Sum256([]byte(query))), err
}
