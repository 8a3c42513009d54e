package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// withdraw ends the rows and the open rejects of the files that corrected ones replace.
// It comes before the keys are judged, so that the corrected rows can take their keys.
//
// A row that a later file repeated is in DW for both. It stays, under its first file, until the last of them is withdrawn.
func (j *Judge) withdraw(ctx context.Context) error {
	if len(j.withdrawn) == 0 || j.batch.Mode.Whole() {
		return nil
	}
	replaced := map[uint32][]control.Place{}
	var leaving []control.Place
	for _, w := range j.withdrawn {
		replaced[w.File], leaving = append(replaced[w.File], w.On), append(leaving, w.On)
	}
	var gone []control.Place
	if len(j.tx.Feed.Key) > 0 && !j.sql.Ranks() {
		earlier, err := j.tx.Locked.Control.WithdrawnFiles(ctx, j.tx.Feed.Name)
		if err == nil {
			err = j.holdIfRepeatsArePurged(ctx, leaving)
		}
		if err != nil {
			return err
		}
		gone = slices.Concat(earlier, leaving)
	}
	for file, origins := range replaced {
		lineage, _, err := j.closeLineage(ctx, file, origins, func(*control.File) bool { return false })
		switch {
		case err != nil:
		case j.sql.Ranks(): // the ranking ends its rows, each by its key
			j.Replaced = nil
		case gone == nil:
			err = j.endRows(ctx, file, lineage)
		default:
			err = j.endUnshared(ctx, file, origins, gone)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// endUnshared ends the rows that some files gave or repeated, unless a file that is not gone has them too.
func (j *Judge) endUnshared(ctx context.Context, by uint32, origins, gone []control.Place) error {
	const firstAttempt, firstFile = feedtable.OriginAttempt, feedtable.OriginFile
	repeats := fmt.Sprintf("(%s AND class = '%s' AND (_attempt, _row) NOT IN (SELECT _reject_attempt, _reject_row FROM (%s) WHERE state != '%s'))",
		j.tables.StandingRejects(j.tx.Before), feedtable.ClassDuplicate, j.tables.StandingClosures(j.tx.Before), feedtable.StateDismissed)
	theirs := fmt.Sprintf("(%s AND (%s OR %s AND _key IN (SELECT _key FROM %s WHERE %s)))", j.tables.LiveKeys(j.tx.Before, j.tx.StagedTombstones()...),
		feedtable.Among(firstAttempt, firstFile, origins), feedtable.Among(firstAttempt, firstFile, gone), repeats, feedtable.Among("_origin_attempt", "_origin_file", origins))
	shared := fmt.Sprintf("%s WHERE NOT %s", repeats, feedtable.Among("_origin_attempt", "_origin_file", gone))
	// Undoing a file that keeps a row would leave that row behind.
	err := j.tx.Warehouse.Each(ctx, fmt.Sprintf("SELECT DISTINCT _origin_attempt, _origin_file FROM %s AND _key GLOBAL IN (SELECT _key FROM %s)", shared, theirs), nil,
		func(row warehouse.Row) error {
			m := control.Dependency{File: by}
			err := row.Scan(&m.On.Attempt, &m.On.File)
			j.Dependencies = append(j.Dependencies, m)
			return err
		})
	if err != nil {
		return err
	}
	return j.tx.StageFrom(ctx, j.tables.Tombstones, fmt.Sprintf("SELECT _time, _attempt, _row, %d, %d FROM %s WHERE _key NOT IN (SELECT _key FROM %s)", j.tx.Number, by, theirs, shared))
}

// holdIfRepeatsArePurged holds the batch if it is no longer known which rows the leaving files share with others.
func (j *Judge) holdIfRepeatsArePurged(ctx context.Context, leaving []control.Place) error {
	first := slices.MinFunc(leaving, func(x, y control.Place) int { return cmp.Compare(x.Attempt, y.Attempt) })
	loaded, err := j.tx.Locked.Control.LoadedFrom(ctx, j.tx.Feed.Name, first.Attempt)
	if at := slices.IndexFunc(loaded, func(file control.Loaded) bool { return file.Purged && file.Duplicate > 0 }); at >= 0 {
		j.Hold = message.Text("gate.repeats_purged", "file", loaded[at].Name, "batch", loaded[at].Batch)
	}
	return err
}

// closeLineage closes the open rejects of some files, and of what replays and reprocessing have made of them.
// It returns all those places, apart from the ones that it was told to spare.
func (j *Judge) closeLineage(ctx context.Context, by uint32, origins []control.Place, spare func(*control.File) bool) (lineage, spared []control.Place, err error) {
	descendants, err := j.tx.Locked.Control.Descendants(ctx, j.tx.Feed.Name, origins)
	if err != nil {
		return nil, nil, err
	}
	lineage = slices.Clone(origins)
	for _, file := range descendants {
		j.Dependencies = append(j.Dependencies, control.Dependency{File: by, On: file.Place()})
		if spare(file) {
			spared = append(spared, file.Place())
		} else {
			lineage = append(lineage, file.Place())
		}
	}
	for _, place := range lineage {
		j.Replaced = append(j.Replaced, place.Attempt)
	}
	return lineage, spared, j.tx.CloseRejects(ctx, feedtable.StateSuperseded, message.Text("reject.file_replaced"),
		fmt.Sprint(by), j.tables.OpenRejects(j.tx.Before)+" AND "+feedtable.Among("_attempt", "_file", lineage))
}

// endRows ends all rows of some places.
func (j *Judge) endRows(ctx context.Context, by uint32, places []control.Place) error {
	rows := j.tables.LiveRows(j.tx.Before, fmt.Sprintf("%s, _attempt, _row, %d, %d", j.tables.Time(), j.tx.Number, by))
	return j.tx.StageFrom(ctx, j.tables.Tombstones, rows+" AND "+feedtable.Among("_attempt", "_file", places))
}
