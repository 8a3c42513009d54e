package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// A dictionary load that changes or removes more than both of these is held.
const (
	dictionaryChangedRows    = 10
	dictionaryChangedPercent = 20
)

func (a *attempt) dictionaryTolerances(ctx context.Context) (reasons []string, err error) {
	problems := a.problems()
	if at := slices.IndexFunc(problems, func(p control.ProblemCount) bool { return p.Class == feedtable.ClassConflict }); at >= 0 {
		reasons = append(reasons, message.Text("gate.dictionary_conflict", "line", problems[at].Line))
	}
	loads, err := a.tx.Locked.Control.SinceLastLoad(ctx, a.tx.Feed.Name)
	if err != nil {
		return nil, err
	}
	changed := a.batch.Counts.Deleted
	// A changed definition, such as a new column, is meant to change every row.
	if len(loads) > 0 && loads[0].FeedVersion == a.batch.FeedVersion {
		changed += a.batch.Counts.Updated
	}
	if changed > dictionaryChangedRows && changed*100 > a.rowsBefore*dictionaryChangedPercent {
		reasons = append(reasons, message.Text("gate.dictionary_changes", "changed", changed, "rows", a.rowsBefore))
	}
	return reasons, nil
}

// dictionaryFaults hold a load. For an edit or a release they are an error, since a person is there to read it.
func (a *attempt) dictionaryFaults(ctx context.Context) ([]string, error) {
	faults, err := a.entryFaults(ctx)
	if a.request.Editing != nil && len(a.batch.Edits) > 0 {
		for _, p := range a.batch.Files[len(a.batch.Files)-1].Details.Problems {
			faults = append(faults, strings.TrimPrefix(p.Column+": "+p.Message, ": "))
		}
	}
	if err == nil && len(faults) > 0 && (a.request.Lenient || a.request.Editing != nil) {
		return nil, message.Error("dictionary.entries_invalid", "problems", strings.Join(faults, "; "))
	}
	return faults, err
}

// entryFaults says what would make a dictionary's entries contradict one another. No release gets past it.
func (a *attempt) entryFaults(ctx context.Context) ([]string, error) {
	var faults []string
	entries := fmt.Sprintf("(SELECT *, arrayStringConcat([%s], ', ') AS _name, %s FROM %s)",
		warehouse.List(a.tx.Feed.Key, func(name string) string { return fmt.Sprintf("toString(%s)", warehouse.Name(name)) }), transform.SpanOf(a.tx.Feed), a.tx.Change().Rows)
	if a.tx.Feed.ValidFrom != "" && a.tx.Feed.ValidTo != "" {
		// An entry may end on the day, or at the instant, on which the next begins, which then takes over.
		var err error
		faults, err = a.tx.Warehouse.Strings(ctx, fmt.Sprintf(`SELECT replaceOne(if(_end < _start, %s, %s), '{}', _name)
			FROM (SELECT *, leadInFrame(toNullable(_start)) OVER (PARTITION BY _name ORDER BY _start ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) AS _next FROM %s)
			WHERE _end < _start OR _next < %s ORDER BY _name LIMIT 1`,
			warehouse.Text(message.Text("gate.entry_reversed", "key", "{}")), warehouse.Text(message.Text("gate.entries_overlap", "key", "{}")),
			entries, transform.Microseconds(a.tx.Feed.ValidTo, a.tx.Feed)))
		if err != nil {
			return nil, err
		}
	}
	if a.tx.Feed.Parent == "" {
		return faults, nil
	}
	circle, err := a.findCircle(ctx, entries)
	if circle != nil {
		faults = append(faults, message.Text("gate.parent_cycle", "column", a.tx.Feed.Parent, "cycle", strings.Join(circle, " → ")))
	}
	return faults, err
}

// link is an entry's parent for a span of time.
type link struct {
	parent     string
	start, end int64
}

// findCircle gives entries that are their own ancestors at one time, if there are any.
func (a *attempt) findCircle(ctx context.Context, entries string) ([]string, error) {
	parents, names := map[string][]link{}, []string{}
	err := a.tx.Warehouse.Each(ctx, fmt.Sprintf(`SELECT _name, assumeNotNull(toString(%[1]s)), _start, _end FROM (
		SELECT * REPLACE (least(_end, ifNull(leadInFrame(toNullable(_start)) OVER later - 1, _end)) AS _end) FROM %[2]s
		WINDOW later AS (PARTITION BY _name ORDER BY _start ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING)
	) WHERE isNotNull(%[1]s) ORDER BY _name`, warehouse.Name(a.tx.Feed.Parent), entries), nil, func(row warehouse.Row) error {
		var name string
		var l link
		err := row.Scan(&name, &l.parent, &l.start, &l.end)
		parents[name], names = append(parents[name], l), append(names, name)
		return err
	})
	cleared := map[link]bool{}
	var climb func(trail []string, at link) []string
	climb = func(trail []string, at link) []string {
		if cleared[at] || at.start > at.end {
			return nil
		}
		if first := slices.Index(trail, at.parent); first >= 0 {
			return append(trail[first:], at.parent)
		}
		for _, up := range parents[at.parent] {
			if circle := climb(append(trail, at.parent), link{up.parent, max(up.start, at.start), min(up.end, at.end)}); circle != nil {
				return circle
			}
		}
		cleared[at] = true
		return nil
	}
	for _, name := range names {
		if circle := climb(nil, link{name, math.MinInt64, math.MaxInt64}); circle != nil {
			return circle, err
		}
	}
	return nil, err
}
