package layers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// withdraw ends the rows and the open rejects of the files that corrected ones replace.
// It comes before the keys are judged, so that the corrected rows can take their keys.
//
// A row that a later file repeated is in DW for both. It stays, under its first file, until the last of them is withdrawn.
func (a *attempt) withdraw(ctx context.Context) error {
	if len(a.withdrawn) == 0 {
		return nil
	}
	replaced := map[uint32][]control.Place{}
	var leaving []control.Place
	for _, w := range a.withdrawn {
		replaced[w.File], leaving = append(replaced[w.File], w.Met), append(leaving, w.Met)
	}
	var gone []control.Place
	if len(a.feed.Key) > 0 {
		earlier, err := a.control.WithdrawnFiles(ctx, a.feed.Name)
		if err == nil {
			err = a.holdIfRepeatsArePurged(ctx, leaving)
		}
		if err != nil {
			return err
		}
		gone = slices.Concat(earlier, leaving)
	}
	for file, origins := range replaced {
		family, _, err := a.closeFamily(ctx, file, origins, func(*control.File) bool { return false })
		if err == nil && gone == nil {
			err = a.endRows(ctx, file, family)
		} else if err == nil {
			err = a.endUnshared(ctx, file, origins, gone)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// endUnshared ends the rows that some files gave or repeated, unless a file that is not gone has them too.
func (a *attempt) endUnshared(ctx context.Context, by uint32, origins, gone []control.Place) error {
	const firstAttempt, firstFile = "if(_origin_attempt = 0, _attempt, _origin_attempt)", "if(_origin_attempt = 0, _file, _origin_file)"
	repeats := fmt.Sprintf("(%s AND class = '%s' AND (_attempt, _row) NOT IN (SELECT _reject_attempt, _reject_row FROM (%s) WHERE state != '%s'))",
		a.standingRejects(a.before), classDuplicate, a.standingClosures(a.before), stateDismissed)
	theirs := fmt.Sprintf("(%s AND (%s OR %s AND _key IN (SELECT _key FROM %s WHERE %s)))", a.liveKeys(a.before, a.stagedTombstones()...),
		among(firstAttempt, firstFile, origins), among(firstAttempt, firstFile, gone), repeats, among("_origin_attempt", "_origin_file", origins))
	shared := fmt.Sprintf("%s WHERE NOT %s", repeats, among("_origin_attempt", "_origin_file", gone))
	// Undoing a file that keeps a row would leave that row behind.
	err := a.warehouse.Each(ctx, fmt.Sprintf("SELECT DISTINCT _origin_attempt, _origin_file FROM %s AND _key GLOBAL IN (SELECT _key FROM %s)", shared, theirs), nil,
		func(row warehouse.Row) error {
			m := control.Meeting{File: by}
			err := row.Scan(&m.Met.Attempt, &m.Met.File)
			a.meetings = append(a.meetings, m)
			return err
		})
	if err != nil {
		return err
	}
	return a.stageFrom(ctx, a.tombstones, fmt.Sprintf("SELECT _time, _attempt, _row, %d, %d FROM %s WHERE _key NOT IN (SELECT _key FROM %s)", a.number, by, theirs, shared))
}

// holdIfRepeatsArePurged holds the batch if it is no longer known which rows the leaving files share with others.
func (a *attempt) holdIfRepeatsArePurged(ctx context.Context, leaving []control.Place) error {
	first := slices.MinFunc(leaving, func(x, y control.Place) int { return cmp.Compare(x.Attempt, y.Attempt) })
	loaded, err := a.control.LoadedFrom(ctx, a.feed.Name, first.Attempt)
	if at := slices.IndexFunc(loaded, func(file control.Loaded) bool { return file.Purged && file.Duplicate > 0 }); at >= 0 {
		a.hold = fmt.Sprintf("%s of batch %d repeated rows, and its rejects are purged, so it is not known whether another file has the rows that would be withdrawn; "+
			"release --replace withdraws them all", loaded[at].Name, loaded[at].Batch)
	}
	return err
}

// closeFamily closes the open rejects of some files, and of what replays and reprocessing have made of them.
// It returns all those places, apart from the ones that it was told to spare.
func (a *attempt) closeFamily(ctx context.Context, by uint32, origins []control.Place, spare func(*control.File) bool) (family, spared []control.Place, err error) {
	descendants, err := a.control.Descendants(ctx, a.feed.Name, origins)
	if err != nil {
		return nil, nil, err
	}
	family = slices.Clone(origins)
	for _, file := range descendants {
		a.meetings = append(a.meetings, control.Meeting{File: by, Met: file.Place()})
		if spare(file) {
			spared = append(spared, file.Place())
		} else {
			family = append(family, file.Place())
		}
	}
	for _, place := range family {
		a.ended = append(a.ended, place.Attempt)
	}
	return family, spared, a.closeRejects(ctx, stateSuperseded, "a newer reading of its file took its place",
		fmt.Sprint(by), a.openRejects(a.before)+" AND "+among("_attempt", "_file", family))
}

// endRows ends all rows of some places.
func (a *attempt) endRows(ctx context.Context, by uint32, places []control.Place) error {
	rows := a.liveRows(a.before, fmt.Sprintf("%s, _attempt, _row, %d, %d", a.time(), a.number, by))
	return a.stageFrom(ctx, a.tombstones, rows+" AND "+among("_attempt", "_file", places))
}
