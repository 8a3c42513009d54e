package layers

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// doubtfulDeletes gives a reason to hold a sync that would delete a row for which a record with an unreadable key may be meant.
func (a *attempt) doubtfulDeletes(ctx context.Context) ([]string, error) {
	if c := a.batch.Counts; a.batch.Mode != project.Sync || c.Deleted == 0 || c.Rejected == 0 || a.editing != nil {
		return nil, nil
	}
	// The cells of a malformed record may be cut, shifted or those of two, so a key that it seems to have proves nothing.
	unreadable := fmt.Sprintf("%s WHERE _key = 0 OR _fault = %d OR arrayExists(_problem -> _problem.1 IN (%s), _problems)",
		a.plan.over(a.ods, a.judged("_verdict <= %d AND _verdict != %d", duplicate, filtered)), malformed, joinEach(keySources(a.feed), warehouse.Text))
	var records, file, line int64
	err := a.warehouse.One(ctx, "SELECT toInt64(count()), toInt64(argMin(_file, _row)), toInt64(argMin(_line, _row)) FROM "+unreadable, &records, &file, &line)
	if err != nil || records == 0 {
		return nil, err
	}
	// A key that the filter drops is known to go.
	absent, err := a.warehouse.Count(ctx, fmt.Sprintf("(%s AND (_attempt, _row) IN (SELECT _attempt, _row FROM %s) AND _key NOT IN (SELECT _key FROM %s))",
		a.liveKeys(a.before), a.staged[a.tombstones], a.plan.over(a.ods, "1")))
	if err != nil || absent == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("the key of %d record(s) cannot be read, as at line %d of %s, so they may be meant for the %d row(s) that the source no longer names; "+
		"correct the source, or release to delete those rows", records, line, a.batch.Files[file].Name, absent)}, nil
}

// keySources lists the key's columns, and those from which they are looked up or derived.
func keySources(feed *project.Feed) []string {
	names := slices.Clone(feed.Identity())
	for _, step := range slices.Backward(feed.Steps) {
		if slices.ContainsFunc(step.Gives(), func(name string) bool { return slices.Contains(names, name) }) {
			names = append(names, step.Needs()...)
		}
	}
	return names
}
