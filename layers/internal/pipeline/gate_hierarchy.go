package pipeline

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// link is an entry's parent for a span of time. An entry at the top has none.
type link struct {
	parent     string
	start, end int64
}

// hierarchy has the links of each entry.
type hierarchy map[string][]link

func (a *attempt) readHierarchy(ctx context.Context, rows string) (hierarchy, error) {
	h := hierarchy{}
	return h, a.tx.Warehouse.Each(ctx, fmt.Sprintf(`SELECT _name, ifNull(toString(%s), ''), _start, _end FROM (
		SELECT * REPLACE (least(_end, ifNull(leadInFrame(toNullable(_start)) OVER later - 1, _end)) AS _end) FROM %s
		WINDOW later AS (PARTITION BY _name ORDER BY _start ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING)
	)`, warehouse.Name(a.tx.Feed.Parent), a.entriesOf(rows)), nil, func(row warehouse.Row) error {
		var name string
		var l link
		err := row.Scan(&name, &l.parent, &l.start, &l.end)
		h[name] = append(h[name], l)
		return err
	})
}

// hierarchyFaults are a circle, and the orphans that a person's edit would make.
func (a *attempt) hierarchyFaults(ctx context.Context) (faults []string, err error) {
	after, err := a.readHierarchy(ctx, a.tx.Change().Rows)
	if err != nil {
		return nil, err
	} else if circle := after.circle(); circle != nil {
		faults = append(faults, message.Text("gate.parent_cycle", "column", a.tx.Feed.Parent, "cycle", strings.Join(circle, " → ")))
	}
	if !a.request.NoNewOrphans {
		return faults, nil
	}
	before, err := a.readHierarchy(ctx, "("+a.tx.Tables.LiveRows(a.tx.Before, a.tx.Tables.StoredColumns())+")")
	if err != nil {
		return nil, err
	}
	known, orphans := before.orphans(), after.orphans()
	for _, parent := range slices.Sorted(maps.Keys(orphans)) {
		names := slices.DeleteFunc(orphans[parent], func(name string) bool {
			_, old := slices.BinarySearch(known[parent], name)
			return old
		})
		if len(names) > mostOrphans {
			names = append(names[:mostOrphans], "…")
		}
		if len(names) > 0 {
			faults = append(faults, message.Text("gate.parent_missing", "entries", strings.Join(names, ", "), "parent", parent, "column", a.tx.Feed.Parent))
		}
	}
	return faults, nil
}

// mostOrphans keeps a refusal short enough to read.
const mostOrphans = 10

// orphans lists in order, by their parent, the entries whose parent has no entry at any time that they hold.
func (h hierarchy) orphans() map[string][]string {
	orphans := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(h)) {
		for _, l := range h[name] {
			if l.parent != "" && !slices.ContainsFunc(h[l.parent], func(up link) bool { return up.start <= l.end && l.start <= up.end }) {
				orphans[l.parent] = append(orphans[l.parent], name)
			}
		}
	}
	for parent, names := range orphans {
		orphans[parent] = slices.Compact(names)
	}
	return orphans
}

// circle gives entries that are their own ancestors at one time, if there are any.
func (h hierarchy) circle() []string {
	cleared := map[link]bool{}
	var climb func(trail []string, at link) []string
	climb = func(trail []string, at link) []string {
		if at.parent == "" || cleared[at] || at.start > at.end {
			return nil
		}
		if first := slices.Index(trail, at.parent); first >= 0 {
			return append(trail[first:], at.parent)
		}
		for _, up := range h[at.parent] {
			if circle := climb(append(trail, at.parent), link{up.parent, max(up.start, at.start), min(up.end, at.end)}); circle != nil {
				return circle
			}
		}
		cleared[at] = true
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(h)) {
		if circle := climb(nil, link{name, math.MinInt64, math.MaxInt64}); circle != nil {
			return circle
		}
	}
	return nil
}
