package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// An old file that is sent again must not silently undo what later files have said.
// `resent: append` declares that names are reused, and then the order of arrival decides.

// Rollbacks has a reason to hold each file of a merge that the feed has met before, and that would change a row
// which a later file of another name gave or confirmed.
func (j *Judge) Rollbacks(ctx context.Context) (map[uint32]string, error) {
	if j.batch.Mode != project.Merge || j.sql.Ranks() || j.tx.Feed.Resent == project.ResentAppend || j.batch.Counts.Updated == 0 {
		return nil, nil
	}
	arrivals, err := j.tx.Locked.Control.Arrivals(ctx, j.tx.Feed.Name, j.batch.Files)
	arrivals = slices.DeleteFunc(arrivals, func(known control.Arrival) bool {
		file := j.batch.Files[known.Number]
		return file.Counts.Updated == 0 || file.Details.Delivery.From > 0 // what a growing file has gained is new
	})
	if err != nil || len(arrivals) == 0 {
		return nil, err
	}
	since := slices.MinFunc(arrivals, func(x, y control.Arrival) int { return cmp.Compare(x.First.Attempt, y.First.Attempt) }).First.Attempt
	loaded, err := j.tx.Locked.Control.LoadedFrom(ctx, j.tx.Feed.Name, since)
	if err != nil {
		return nil, err
	}
	later := func(known control.Arrival, other control.Loaded) bool {
		return other.After(known.First) && other.Name != j.batch.Files[known.Number].Name
	}
	if !slices.ContainsFunc(arrivals, func(known control.Arrival) bool {
		return slices.ContainsFunc(loaded, func(other control.Loaded) bool { return later(known, other) })
	}) {
		return nil, nil
	}
	confirmations, err := j.confirmations(ctx, since, loaded)
	reasons := map[uint32]string{}
	for _, known := range arrivals {
		number := uint32(known.Number)
		for _, other := range loaded {
			// Once traces are purged, any row may be one that a file confirmed.
			if later(known, other) && (confirmations[control.Dependency{File: number, On: other.Place}] || known.Purged && other.Purged && other.Unchanged > 0) {
				reasons[number] = message.Text("gate.old_file_resent", "file", j.batch.Files[number].Name, "later", other.Name, "batch", other.Batch)
			}
		}
	}
	return reasons, err
}

// confirmations ties each of the batch's files to the earlier ones that gave or confirmed a row which it changes.
func (j *Judge) confirmations(ctx context.Context, since uint32, loaded []control.Loaded) (map[control.Dependency]bool, error) {
	changed := fmt.Sprintf("(SELECT _file AS _by_file, _met_attempt AS _old_attempt, _met_row AS _old_row FROM %s WHERE _verdict = %d)", j.sql.AllVerdicts(), transform.Updates)
	files := map[uint32]int{}
	for _, file := range loaded {
		files[file.Attempt]++
	}
	folds, err := j.tx.Locked.Control.Folds(ctx, j.tx.Feed.Name)
	if err != nil {
		return nil, err
	}
	found := map[control.Dependency]bool{}
	return found, j.tx.Warehouse.Each(ctx, fmt.Sprintf(`SELECT DISTINCT _by_file, if(_origin_attempt = 0, _attempt, _origin_attempt), toNullable(if(_origin_attempt = 0, _file, _origin_file))
			FROM %s AS _keys INNER JOIN %s AS _changed ON _attempt = _old_attempt AND _row = _old_row
		UNION ALL SELECT DISTINCT _by_file, _attempt, _file
			FROM (SELECT * FROM %s WHERE %s AND _attempt >= %d AND fate = '%s') AS _traces INNER JOIN %[2]s AS _changed ON _met_attempt = _old_attempt AND _met_row = _old_row`,
		j.tx.Scratch(j.tx.Warehouse.ODS, partMet), changed, j.tables.Traces, j.tables.Ours(), since, feedtable.Unchanged), nil, func(row warehouse.Row) error {
		var m control.Dependency
		var file *uint32
		err := row.Scan(&m.File, &m.On.Attempt, &file)
		if file != nil {
			m.On.File = *file
		}
		m.On = folds.Entry(m.On)
		// A trace without a file is of use only if its batch had just one.
		found[m] = found[m] || file != nil || files[m.On.Attempt] == 1
		return err
	})
}
