package feedtable

import (
	"context"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Migration is Diff, but starts afresh where that would refuse and nothing is at stake:
// a dictionary is read whole again, a model is built anew, and a feed may have nothing published.
func (r Reader) Migration(ctx context.Context, feed *project.Feed, have control.Schema) (Migration, error) {
	if err := r.refuseClearCopies(ctx, feed, have); err != nil {
		return Migration{}, err
	}
	m, refusal := Diff(feed, have)
	if refusal == nil || feed.Dictionary || feed.Model != nil && have.Model {
		m.Afresh = refusal != nil
		return m, nil
	}
	published, err := r.Ledger.Batches(ctx, control.BatchFilter{Feed: feed.Name, Status: control.Published, After: have.Since, Last: 1})
	if err != nil || len(published) == 0 {
		m.Afresh = err == nil
		return m, err
	}
	if r.AsRebuilt {
		_, refusal = RebuildOf(feed, have)
		m.Afresh = refusal == nil
	}
	return m, refusal
}

// Convertible tells whether stored rows can be read by a feed's file. If not, and without an error, none are at stake.
// Reading loses nothing, so it needs no `allow_loss`.
func (r Reader) Convertible(ctx context.Context, feed *project.Feed, have *control.Schema) (bool, error) {
	if have == nil {
		return false, nil
	}
	agreed := *feed
	agreed.AllowLoss = nil
	for _, field := range have.Fields {
		agreed.AllowLoss = append(agreed.AllowLoss, field.Name)
	}
	m, err := r.Migration(ctx, &agreed, *have)
	if m.Afresh && have.Model && feed.Model != nil {
		return have.Time == feed.Time && have.Timezone == feed.Zone.String() && (feed.Time == "" || Holds(TimeField(feed), FieldIn(*have, feed.Time))), nil
	}
	if !m.Afresh || !feed.Dictionary {
		return !m.Afresh && err == nil, err
	}
	if have.Time != feed.Time || have.Timezone != feed.Zone.String() {
		return false, project.Fault(feed.At("time"), "dictionary.dated_otherwise", "dictionary", feed.Name)
	}
	return true, nil
}

// HasTables is false for a feed whose tables are still to be made. It fails if the two stores disagree about them.
func (r Reader) HasTables(ctx context.Context, t Tables, state control.FeedState, existing Catalogue) (bool, error) {
	have := state.Schema
	comment, found := existing[t.Rows]
	switch {
	case warehouse.IsSharded(comment) && !r.Warehouse.Sharded():
		return false, message.Error("schema.cluster_missing")
	case have == nil && found:
		rows, err := r.Warehouse.Count(ctx, t.Rows.String())
		if err == nil && rows > 0 {
			err = message.Error("schema.table_unrecorded", "table", t.Rows)
		}
		return false, err
	case have != nil && !found && state.Snapshot.Mark > have.Since:
		return false, message.Error("schema.table_missing", "table", t.Rows)
	}
	return found, nil
}
