// Package replay makes batches from a feed's own rejects and rows: retries, corrections, reprocessing and fixes.
package replay

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/transform"
)

// Replayer makes batches of the rows that one feed has already. None of them is held by a tolerance.
type Replayer struct {
	Locked   *feedtx.Locked
	Pipeline pipeline.Pipeline
	// Scope is that of the person who asks.
	Scope map[string][]string
}

// Rejects takes the open ones of a condition through the whole path again, as they are.
func (rp Replayer) Rejects(ctx context.Context, condition string) ([]*control.Batch, error) {
	malformed, err := rp.Locked.Warehouse.Count(ctx, fmt.Sprintf("(%s AND %s AND class = '%s')", rp.retriable(), condition, feedtable.ClassMalformed))
	if err != nil {
		return nil, err
	} else if malformed > 0 {
		rp.Locked.Notify("correction.malformed_left", "rows", malformed, "column", feedtable.RawValue)
	}
	return rp.retry(ctx, condition, false)
}

// Corrections takes those rejects of a condition that an exported file has, as a person has corrected them.
// With fromForm, its cells were sent one by one, and have been through no spreadsheet. permit has the last word, and may ask what they would change.
func (rp Replayer) Corrections(ctx context.Context, path string, fromForm bool, condition string, permit Permit) ([]*control.Batch, error) {
	batches, err := rp.replayFile(ctx, &correctionFile{path: path, fromForm: fromForm}, condition, permit)
	if len(batches) == 0 {
		err = errors.Join(err, rp.Locked.Sweep(ctx))
	}
	return batches, err
}

func (rp Replayer) replayFile(ctx context.Context, file *correctionFile, condition string, permit Permit) (_ []*control.Batch, err error) {
	file.mark = fmt.Sprintf("%.8x", sha256.Sum256([]byte(rp.Locked.Options.Actor+"\n"+file.path)))
	if file.columns, err = correctedColumns(rp.Locked.Feed); err != nil {
		return nil, err
	}
	if err := rp.readCorrections(ctx, file); err != nil {
		return nil, err
	}
	rows := rp.rejectsToReplay(rp.Locked.Tables.OpenRejects(rp.Locked.Snapshot())+" AND "+condition, file)
	if err := rp.refuseFaults(ctx, file, rows, condition); err != nil {
		return nil, err
	}
	if err := rp.saySkipped(ctx, file); err != nil {
		return nil, err
	}
	if err := permit(func(e *control.Effect) error { return rp.describe(ctx, file, rows, e) }); err != nil {
		return nil, err
	}
	return rp.run(ctx, request{kind: control.KindReplay, rows: rows, cameBack: file, fingerprint: file.mark})
}

func (rp Replayer) retry(ctx context.Context, condition string, unasked bool) ([]*control.Batch, error) {
	return rp.run(ctx, request{kind: control.KindReplay, rows: rp.rejectsToReplay(rp.retriable()+" AND "+condition, nil), unasked: unasked})
}

// retriable is a query for the open rejects that may be tried again unchanged.
// A row that a later one has overtaken is not among them, nor one that its sender had no right to.
func (rp Replayer) retriable() string {
	query := rp.Locked.Tables.OpenRejects(rp.Locked.Snapshot())
	if rp.Locked.Feed.Load.LatestWins() {
		query += fmt.Sprintf(" AND class != '%s' AND NOT (class = '%s' AND arrayExists(_problem -> _problem.2 = '%s', problems))", feedtable.ClassDuplicate, feedtable.ClassConflict, transform.RuleScope)
	}
	return query
}

// Unmatched replays the rows that lacked a master, if that has changed since they were last tried.
// It comes before anything new is read, so that the rows keep their order.
func (rp Replayer) Unmatched(ctx context.Context, dictionaries map[string]uint32) ([]*control.Batch, error) {
	marks := map[string]uint32{}
	var rules []string
	for _, lookup := range rp.Locked.Feed.Lookups {
		if lookup.Missing == project.MissingRetry {
			marks[lookup.Name], rules = dictionaries[lookup.Name], append(rules, feedtable.LookupRule(lookup))
		}
	}
	// A dictionary is read again whenever what it looks up has changed.
	if len(marks) == 0 || maps.Equal(marks, rp.Locked.Snapshot().RetriedAt) || rp.Locked.Feed.Dictionary || rp.Locked.Feed.Gathered() || rp.Locked.IsDryRun() {
		return nil, nil
	}
	batches, err := rp.retry(ctx, fmt.Sprintf("class = '%s' AND arrayExists(_problem -> _problem.2 IN (%s), problems)",
		feedtable.ClassUnmatched, warehouse.List(rules, warehouse.Text)), true)
	if err != nil || len(batches) > 0 && batches[0].Status != control.Published {
		return batches, err
	}
	snapshot := rp.Locked.Snapshot()
	snapshot.RetriedAt = marks
	return batches, rp.Locked.Save(ctx, snapshot)
}

// Freed replays the conflicts of a dated `append` whose keys a correction has given up. Had that come first, they would have been loaded.
func (rp Replayer) Freed(ctx context.Context) ([]*control.Batch, error) {
	c, s := rp.Locked, rp.Locked.Snapshot()
	if !c.Feed.ByDate() || c.Feed.Load != project.Append || len(c.Feed.Key) == 0 || !s.Freed || c.IsDryRun() {
		return nil, nil
	}
	conflict := fmt.Sprintf("class = '%s'", feedtable.ClassConflict)
	taken := fmt.Sprintf("%s AND toUInt64(_key) IN (SELECT toUInt64(_key) FROM (%s AND %s))", c.Tables.LiveKeys(s), c.Tables.OpenRejects(s), conflict)
	return rp.retry(ctx, fmt.Sprintf("%s AND _key NOT IN (SELECT _key FROM (%s))", conflict, taken), true)
}
