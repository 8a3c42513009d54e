package kpi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// archivedComment is followed by a line for each feed that has entries, with their digest.
const archivedComment = "The archived months that each view lacks.\n"

// showArchived replaces the view of the archived months, unless its comment says that one feed's part of it is current.
func (k maintainer) showArchived(ctx context.Context, feed string, now control.Snapshot, existing feedtable.Catalogue) error {
	comment := existing[k.published(feedtable.ArchivedView)]
	if _, line := k.archivedMonths(feed, now); strings.HasPrefix(comment, archivedComment) && lineOf(feed, comment) == line {
		return nil
	}
	// All feeds share it, so it is written from what their snapshots say under its own lock.
	return k.stores.Control.Exclusively(ctx, []string{"@" + feedtable.ArchivedView}, func() error {
		states, err := k.stores.Control.ArchivedFeeds(ctx)
		if err != nil {
			return err
		}
		all, comment := []string{}, archivedComment
		for _, name := range slices.Sorted(maps.Keys(states)) {
			entries, line := k.archivedMonths(name, states[name].Snapshot)
			all, comment = append(all, entries...), comment+line
		}
		query := fmt.Sprintf("SELECT _entry.1 AS name, _entry.2 AS month FROM (SELECT arrayJoin(CAST([%s] AS Array(Tuple(String, Date32)))) AS _entry)", list(all...))
		return k.replaceView(ctx, feedtable.ArchivedView, query, comment, existing)
	})
}

func lineOf(feed, comment string) string {
	for line := range strings.Lines(comment) {
		if strings.HasPrefix(line, feed+": ") {
			return line
		}
	}
	return ""
}

// archivedMonths gives SQL for each month that the view of a feed or of one of its KPIs lacks, and the feed's line of the comment.
func (k maintainer) archivedMonths(feed string, s control.Snapshot) (entries []string, line string) {
	add := func(view string, months []control.Month) {
		for _, month := range months {
			entries = append(entries, fmt.Sprintf("(%s, '%s-01')", warehouse.Text(view), month))
		}
	}
	add(feed, s.Away())
	for _, kpi := range k.project.KPIs {
		if kpi.Feed.Name != feed {
			continue
		}
		p, v := k.plans[kpi], view{snapshot: s}
		_, found := v.rollup(p)
		add(p.View(), v.lacking(p, found && p.varyingInView() == nil))
	}
	if entries == nil {
		return nil, ""
	}
	return entries, fmt.Sprintf("%s: %.6x\n", feed, sha256.Sum256([]byte(list(entries...))))
}
