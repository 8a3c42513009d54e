package layers

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// correctionFile is a file that came back.
type correctionFile struct {
	table warehouse.Table
	// mark stands for the person and the file's path. Whoever goes on in the same file may try a cell again that has failed.
	mark string
}

// correctedBy is the key of a correctionFile's mark in a closure's corrected row.
const correctedBy = "_by"

// againstExport is correctedRows with the cells as they were _exported, and the _fixes since: their columns, whether they came from this file, their version and their row.
// A row without a version is taken to be of the reject's first, so that it undoes no correction.
func (c *custody) againstExport(file correctionFile) string {
	return fmt.Sprintf(`SELECT _id, _edited, _exported, arrayFilter(_fix -> _fix.3 >= _base, _all_fixes) AS _fixes FROM (
			SELECT _id, any(_sent) AS _edited, min(_attempt) AS _base, argMin([%s], _attempt) AS _exported
			FROM (%s) AS _versions INNER JOIN (SELECT _id, _saw, _edited AS _sent FROM (%s)) AS _file_rows ON id = _id WHERE _attempt >= _saw GROUP BY _id
		) AS _bases LEFT ANY JOIN (
			SELECT id AS _fixed_id, groupArray((corrected, after['%s'] = '%s', _reject_attempt, after)) AS _all_fixes FROM (%s) WHERE notEmpty(corrected) GROUP BY id
		) AS _others ON _id = _fixed_id`, joinEach(columnNames(c.feed), c.shownCell), c.standingRejects(c.snapshot()), correctedRows(c.feed, file.table),
		correctedBy, file.mark, c.standingClosures(c.snapshot()))
}

// overtaken is SQL for a column's name if a new value for it would overwrite one of a reject's _fixes, and else for nothing.
func (t tables) overtaken(name string) string {
	return fmt.Sprintf("if(arrayExists(_fix -> has(_fix.1, %[1]s) AND NOT (_fix.2 AND %s), _fixes), %[1]s, '')", warehouse.Text(name), t.atFault(name))
}

var errClash = errors.New("somebody has corrected it since, to another value; nothing was taken, so export or open the reject again")

// refuseLateClash refuses a file that gives a cell of a closed reject, among those of a condition, another value than it was corrected to.
// Such a row would be skipped, and its sender left believing in it. A masked cell's value is not kept, so it cannot be compared.
func (c *custody) refuseLateClash(ctx context.Context, file correctionFile, condition string) error {
	corrected := joinEach(columnNames(c.feed), func(name string) string {
		return fmt.Sprintf("arrayMap(_fix -> _fix.4[%[1]s], arraySort(_fix -> -_fix.3, arrayFilter(_fix -> has(_fix.1, %[1]s), _fixes)))", warehouse.Text(name))
	})
	query := fmt.Sprintf("SELECT _id, _exported, _edited, [%s] FROM (%s) WHERE notEmpty(_fixes) AND _id NOT IN (SELECT id FROM (%s)) AND _id IN (SELECT id FROM (%s AND %s))",
		corrected, c.againstExport(file), c.openRejects(c.snapshot()), c.standingRejects(c.snapshot()), condition)
	return c.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var id string
		var exported, edited []string
		var newestFirst [][]string
		if err := row.Scan(&id, &exported, &edited, &newestFirst); err != nil {
			return err
		}
		for i, column := range c.feed.Columns {
			if values := newestFirst[i]; len(values) > 0 && !column.Masked() && !sameCell(edited[i], exported[i]) && !sameCell(edited[i], values[0]) {
				return fmt.Errorf("reject %s: %s: %w", id, column.Name, errClash)
			}
		}
		return nil
	})
}
