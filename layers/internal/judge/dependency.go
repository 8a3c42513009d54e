package judge

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// FindDependencies notes the files whose rows decided the fate of the batch's. A whole source needs
// none: only the last one can be undone.
func (j *Judge) FindDependencies(ctx context.Context) error {
	for i, file := range j.batch.Files {
		if l := file.Lineage; l != nil && (l.Parent != l.Origin || file.Counts.Loaded+file.Counts.Deleted > 0) {
			j.Dependencies = append(j.Dependencies, control.Dependency{File: uint32(i), On: l.Parent}, control.Dependency{File: uint32(i), On: l.Origin})
		}
	}
	if len(j.tx.Feed.Key) == 0 || j.batch.Mode.Whole() || j.tx.Feed.Load == project.SCD2 {
		return nil
	}
	if c := j.batch.Counts; c.Loaded == c.Read && c.Updated == 0 && !j.deletes && !j.tx.After.Freed && !j.sql.Ranks() {
		return nil // every key was new
	}
	query := fmt.Sprintf("SELECT _file, _met_attempt, _met_file FROM %s WHERE _met_attempt != 0", j.sql.AllVerdicts())
	if j.deletes {
		query += " UNION ALL SELECT toUInt32(0), _attempt, _file FROM " + j.deletedKeys()
	}
	if dead := j.tables.DeadRows(j.tx.Before, j.tx.StagedTombstones()...); dead != "" && j.tx.After.Freed {
		// A key that was free because a file had ended its row ties the batch to that file.
		query += fmt.Sprintf(` UNION ALL SELECT _new._file, _by_attempt, _by_file
			FROM (SELECT _key, _attempt, _row FROM %s WHERE toUInt64(_key) IN (SELECT toUInt64(_key) FROM %[3]s)) AS _old
			INNER JOIN (%[2]s) AS _dead ON _old._attempt = _dead._attempt AND _old._row = _dead._row
			INNER JOIN %[3]s AS _new ON _new._key = _old._key`, j.tables.Keys, dead, j.tx.StagedKeys())
	}
	return j.tx.Warehouse.Each(ctx, "SELECT DISTINCT * FROM ("+query+")", nil, func(row warehouse.Row) error {
		var m control.Dependency
		if err := row.Scan(&m.File, &m.On.Attempt, &m.On.File); err != nil {
			return err
		}
		// A reject that is retried in vain goes when its origin is undone, and so does not stand in the way.
		if l := j.batch.Files[m.File].Lineage; m.On != (control.Place{Attempt: j.tx.Number, File: m.File}) && (l == nil || m.On != l.Origin) {
			j.Dependencies = append(j.Dependencies, m)
		}
		return nil
	})
}
