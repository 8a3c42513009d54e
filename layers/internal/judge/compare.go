package judge

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// mostRepairsTraced bounds the repaired rows of a snapshot that are judged one by one although they are unchanged, so that their count can be opened.
const mostRepairsTraced = 100_000

// comparisonMemory is what ClickHouse may hold of a comparison before it goes to disk.
var comparisonMemory = warehouse.Settings{"max_bytes_before_external_group_by": "600000000"}

// isSnapshot tells whether the batch has all the rows of its source or its captures, and only their differences go to DW.
func (j *Judge) isSnapshot() bool {
	return j.batch.Mode == project.Sync || j.batch.Mode == project.SCD2 && !j.tx.Feed.Changes
}

func (j *Judge) delivery() project.PathValues { return j.batch.Files[0].Details.Delivery.PathValues }

// counterparts is a query for the entries of the rows that the snapshot is compared with.
func (j *Judge) counterparts() string {
	return j.tables.AllLiveKeys(j.tx.Before, j.manyDead) + " AND " + transform.IsCounterpart(j.tx.Feed, j.deliveries, j.delivery())
}

// compare leaves in ODS only the rows of a snapshot that may differ from DW's. The others are unchanged, and cost nothing more.
func (j *Judge) compare(ctx context.Context) error {
	if !j.isSnapshot() || !j.hasStored() {
		return nil
	}
	var repaired int64
	for _, file := range j.batch.Files {
		repaired += file.Counts.Repaired
	}
	always := j.sql.Judged("1")
	if 0 < repaired && repaired <= mostRepairsTraced {
		always += " OR _repaired"
	}
	dead, err := j.tx.Warehouse.Count(ctx, j.tables.From(j.tables.Tombstones))
	if err != nil {
		return err
	}
	j.manyDead = uint64(dead) > keysInPass
	touched, narrow := j.tx.Scratch(j.tx.Warehouse.ODS, partTouched), j.tx.Scratch(j.tx.Warehouse.ODS, "differing")
	err = j.tx.Warehouse.Exec(warehouse.With(ctx, comparisonMemory), j.sql.FindTouched(touched, j.counterparts(), always),
		feedtable.Create(narrow, j.sql.Plan.ODSDefinition()), j.sql.Narrow(narrow, touched))
	j.sql.ODS, j.Compared, j.batch.FloorBefore = narrow, new(j.tx.Scratch(j.tx.Warehouse.ODS, partMet)), j.tx.Before.Floor
	return err
}

// touched is a query for the halves of the keys in which the snapshot may differ from DW.
func (j *Judge) touched(keys transform.KeyRange) string {
	return "SELECT _half FROM " + keys.OfHalves(j.tx.Scratch(j.tx.Warehouse.ODS, partTouched).String())
}

// Matched is a query for the _file of each row that the comparison found unchanged, with their count, or is empty.
func (j *Judge) Matched() string {
	if j.Compared == nil {
		return ""
	}
	return fmt.Sprintf("SELECT _file, 'unchanged', toUInt64(sum(_rows)) FROM (SELECT _file, toInt64(count()) AS _rows FROM %s GROUP BY _file UNION ALL SELECT _file, -toInt64(count()) FROM %s GROUP BY _file) GROUP BY _file",
		j.sql.All, j.sql.ODS)
}

// Differing is a parenthesised query for the entries of the counterparts whose keys were touched.
func (j *Judge) Differing() string {
	if !j.sql.Ranks() {
		return j.Compared.String()
	}
	return fmt.Sprintf("(SELECT * FROM %s WHERE _is_live AND (%s OR %s))", j.Compared, transform.IsCounterpart(j.tx.Feed, j.deliveries, j.delivery()), j.isUnowned())
}

// countCounterparts counts the rows that DW had for the snapshot.
func (j *Judge) countCounterparts(ctx context.Context) (rows int64, err error) {
	if j.Compared == nil {
		return 0, nil
	}
	err = j.tx.Warehouse.One(ctx, fmt.Sprintf("SELECT toInt64(assumeNotNull((SELECT count() FROM %s) - (SELECT count() FROM %s) + (SELECT count() FROM %s)))", j.sql.All, j.sql.ODS, j.Differing()), &rows)
	return rows, err
}

// ofCaptures is SQL that tells whether the file at a place is one that the snapshot takes the place of.
func (j *Judge) ofCaptures(attempt, file string) string {
	if j.deliveries == nil {
		return "1"
	}
	return transform.OfCaptures(j.deliveries, attempt, file, j.supersedes)
}

// supersedes tells whether the snapshot speaks for some captures: its own, and those that the feed's patterns no longer have.
func (j *Judge) supersedes(captures project.Captures) bool {
	return captures == j.delivery().Captures || !j.tx.Feed.HasCaptures(captures)
}

// isUnowned is SQL that tells whether an entry is of captures that the feed's patterns no longer have.
func (j *Judge) isUnowned() string {
	places, _ := j.deliveries.Places(func(captures project.Captures) bool { return !j.tx.Feed.HasCaptures(captures) })
	return feedtable.Among(feedtable.OriginAttempt, feedtable.OriginFile, places)
}

// overwrite hides the files that have rows of the snapshot's captures, and counts those rows.
func (j *Judge) overwrite(ctx context.Context) (rows int64, err error) {
	places, _ := j.deliveries.Places(j.supersedes)
	descendants, err := j.tx.Locked.Control.Descendants(ctx, j.tx.Feed.Name, places)
	if err != nil {
		return 0, err
	}
	for _, file := range descendants {
		places = append(places, file.Place())
	}
	// A file's tombstones are hidden with it, so the files whose rows are all dead must be hidden too.
	withDead, among := j.tx.Before, " AND "+feedtable.Among("_attempt", "_file", places)
	withDead.Tombstones, j.tx.After.Overwritten = false, slices.Clone(j.tx.Before.Overwritten)
	err = j.tx.Warehouse.Each(ctx, "SELECT DISTINCT * FROM ("+j.tables.LiveRows(withDead, "_attempt, _file")+among+") ORDER BY ALL", nil, func(row warehouse.Row) error {
		file := control.Overwritten{By: j.tx.Number}
		err := row.Scan(&file.Attempt, &file.File)
		j.tx.After.Overwritten = append(j.tx.After.Overwritten, file)
		return err
	})
	if err != nil {
		return 0, err
	}
	return j.tx.Warehouse.Count(ctx, "("+j.tables.LiveRows(j.tx.Before, "_row")+among+")")
}
