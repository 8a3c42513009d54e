package pipeline

import (
	"context"
	"fmt"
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
	if a.tx.Feed.ValidFrom != "" && a.tx.Feed.ValidTo != "" {
		// An entry may end on the day, or at the instant, on which the next begins, which then takes over.
		var err error
		faults, err = a.tx.Warehouse.Strings(ctx, fmt.Sprintf(`SELECT replaceOne(if(_end < _start, %s, %s), '{}', _name)
			FROM (SELECT *, leadInFrame(toNullable(_start)) OVER (PARTITION BY _name ORDER BY _start ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) AS _next FROM %s)
			WHERE _end < _start OR _next < %s ORDER BY _name LIMIT 1`,
			warehouse.Text(message.Text("gate.entry_reversed", "key", "{}")), warehouse.Text(message.Text("gate.entries_overlap", "key", "{}")),
			a.entriesOf(a.tx.Change().Rows), transform.Microseconds(a.tx.Feed.ValidTo, a.tx.Feed)))
		if err != nil {
			return nil, err
		}
	}
	if a.tx.Feed.Parent == "" {
		return faults, nil
	}
	more, err := a.hierarchyFaults(ctx)
	return append(faults, more...), err
}

// entriesOf gives some rows each with the _name of its key, and the _start and _end of its span.
func (a *attempt) entriesOf(rows string) string {
	return fmt.Sprintf("(SELECT *, arrayStringConcat([%s], ', ') AS _name, %s FROM %s)",
		warehouse.List(a.tx.Feed.Key, func(name string) string { return fmt.Sprintf("toString(%s)", warehouse.Name(name)) }), transform.SpanOf(a.tx.Feed), rows)
}
