package replay

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// correctionFile is a file that came back.
type correctionFile struct {
	path string
	// fromForm is set for cells that were sent one by one, and have been through no spreadsheet.
	fromForm bool
	table    warehouse.Table
	columns  []correctedColumn
	// commaAmbiguous is set where "1,234" may as well mean 1.234.
	commaAmbiguous bool
	// mark stands for the person and the file's path. Whoever goes on in the same file may try a cell again that has failed.
	mark string
}

// againstExport is correctedRows with the cells as they were _exported, and the _fixes since: their columns, whether they came from this file, their version and their row.
// A row without a version is taken to be of the reject's first, so that it undoes no correction.
func (rp Replayer) againstExport(file *correctionFile) string {
	return fmt.Sprintf(`SELECT _id, _edited, _exported, arrayFilter(_fix -> _fix.3 >= _base, _all_fixes) AS _fixes FROM (
			SELECT _id, any(_sent) AS _edited, min(_attempt) AS _base, argMin([%s], _attempt) AS _exported
			FROM (%s) AS _versions INNER JOIN (SELECT _id, _saw, _edited AS _sent FROM (%s)) AS _file_rows ON id = _id WHERE _attempt >= _saw GROUP BY _id
		) AS _bases LEFT ANY JOIN (
			SELECT id AS _fixed_id, groupArray((corrected, after['%s'] = '%s', _reject_attempt, after)) AS _all_fixes FROM (%s) WHERE notEmpty(corrected) GROUP BY id
		) AS _others ON _id = _fixed_id`, warehouse.List(feedtable.ColumnNames(rp.Locked.Feed), rp.Locked.Tables.ShownCell), rp.Locked.Tables.StandingRejects(rp.Locked.Snapshot()), correctedRows(rp.Locked.Feed, file.table),
		transform.CorrectedBy, file.mark, rp.Locked.Tables.StandingClosures(rp.Locked.Snapshot()))
}

// overtaken is SQL for a column's name if a new value for it would overwrite one of a reject's _fixes, and else for nothing.
func (rp Replayer) overtaken(name string) string {
	return fmt.Sprintf("if(arrayExists(_fix -> has(_fix.1, %[1]s) AND NOT (_fix.2 AND %s), _fixes), %[1]s, '')", warehouse.Text(name), rp.Locked.Tables.AtFault(name))
}

var errClash = message.Error("correction.clash")

// lostChanges names each change that a file makes to a reject, among those of a condition, that a replay will not take.
// Such a row would be skipped, and its sender left believing in it.
func (rp Replayer) lostChanges(ctx context.Context, file *correctionFile, condition string) (lost []error, err error) {
	newestFix := func(part string) string {
		return warehouse.List(feedtable.ColumnNames(rp.Locked.Feed), func(name string) string {
			return fmt.Sprintf("arrayMap(_fix -> "+part+", arraySort(_fix -> -toInt64(_fix.3), arrayFilter(_fix -> has(_fix.1, %[1]s), _fixes)))", warehouse.Text(name))
		})
	}
	now := rp.Locked.Snapshot()
	query := fmt.Sprintf(`SELECT _id, if(_id IN (SELECT id FROM (%s)), '%s', ifNull(_state, '')), _exported, _edited, [%s], [%s] FROM (%s) AS _back LEFT ANY JOIN (
			SELECT id AS _closed_id, argMax(toString(state), _reject_attempt) AS _state FROM (%s) GROUP BY id
		) AS _closed ON _id = _closed_id WHERE _id NOT IN (SELECT id FROM (%[1]s AND %[7]s)) AND _id IN (SELECT id FROM (%s AND %s)) ORDER BY _id`,
		rp.Locked.Tables.OpenRejects(now), feedtable.StateOpen, newestFix("_fix.4[%[1]s]"), newestFix("toBool(_fix.2)"), rp.againstExport(file), rp.Locked.Tables.StandingClosures(now),
		rp.replayable(), rp.Locked.Tables.StandingRejects(now), condition)
	err = rp.Locked.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var id, state string
		var exported, edited []string
		var fixes [][]string
		var fromFile [][]bool
		if err := row.Scan(&id, &state, &exported, &edited, &fixes, &fromFile); err != nil {
			return err
		}
		for i, column := range file.columns {
			switch fixed := len(fixes[i]) > 0; {
			case column.same(edited[i], exported[i]), fixed && column.gave(edited[i], fixes[i][0], fromFile[i][0]):
			case fixed:
				lost = append(lost, fmt.Errorf("reject %s: %s: %w", id, column.Name, errClash))
			case state == feedtable.StateOpen:
				lost = append(lost, message.Error("correction.step_reads_masked", "id", id, "column", column.Name))
			default:
				lost = append(lost, message.Error("correction.closed", "id", id, "column", column.Name, "state", state))
			}
		}
		return nil
	})
	return lost, err
}

// gave tells whether a cell is the correction that a closure has. That of a masked cell is kept only masked,
// so it goes by what the stars leave or, if there is nothing, by whether it came from this file.
func (c correctedColumn) gave(edited, kept string, fromFile bool) bool {
	if !c.Masked() {
		return c.agrees(edited, kept)
	}
	if !strings.Contains(kept, "*") || strings.Trim(kept, "*") == "" {
		return fromFile
	}
	text, head, tail := feedtable.LettersAndDigits(edited), kept[:strings.Index(kept, "*")], kept[strings.LastIndex(kept, "*")+1:]
	return strings.HasPrefix(text, feedtable.LettersAndDigits(head)) && strings.HasSuffix(text, feedtable.LettersAndDigits(tail))
}

// refuseFaults refuses a file whole, before there is a batch, if any of its changes cannot be taken. rows is a query for its replayed rows.
func (rp Replayer) refuseFaults(ctx context.Context, file *correctionFile, rows, condition string) error {
	faults, err := rp.lostChanges(ctx, file, condition)
	if err != nil {
		return err
	}
	for row, err := range rp.stream(ctx, rows) {
		if err != nil {
			return err
		}
		if _, err := row.record(rp.Locked.Feed, file); err != nil {
			faults = append(faults, err)
		}
	}
	const named = 20
	if len(faults) > named {
		faults = append(faults[:named], message.Error("name.and_more", "count", len(faults)-named))
	}
	if len(faults) == 0 || file.fromForm {
		return errors.Join(faults...)
	}
	return message.Error("correction.refused", "file", filepath.Base(file.path), "cause", errors.Join(faults...))
}
