package layers

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// Reprocess takes the rows and the open rejects of some days, both ends included, through the
// feed's present definition and dictionaries, as one batch. A file that has rows in those days and
// a kept copy is read again whole, apart from the lines that a person has corrected or dismissed.
func (l *Loader) Reprocess(ctx context.Context, feed *project.Feed, from, to time.Time) ([]*control.Batch, error) {
	if feed.Dictionary {
		return nil, project.UsageError(fmt.Sprintf("%s is a dictionary, which `decant run` reads again whenever its definition changes", feed.Name))
	}
	within := func(time string) string { return withinDays(time, from, to) }
	return l.afterDictionaries(ctx, feed, func(ctx context.Context, c *custody) ([]*control.Batch, error) {
		if err := c.refuseArchived(between(from, to)); err != nil {
			return nil, err
		}
		rows := c.liveRows(c.snapshot(), c.storedColumns()) + " AND " + within(c.time())
		dated := within(fmt.Sprintf("toTimeZone(ifNull(row_time, loaded_at), %s)", warehouse.Text(feed.Zone.String())))
		heirs, err := c.heirsOf(ctx, fmt.Sprintf("SELECT _attempt, _file FROM (%s) UNION ALL SELECT _attempt, _file FROM (%s AND %s)",
			rows, c.openRejects(c.snapshot()), dated))
		if err != nil {
			return nil, err
		}
		r := recycling{kind: control.KindReprocess}
		defer func() { _ = os.RemoveAll(c.thawed()) }()
		others, err := c.reread(ctx, heirs, &r)
		if err != nil {
			return nil, err
		}
		mine := " AND " + among("_attempt", "_file", others)
		if column := stepOnMasked(feed); column != "" {
			if count, err := c.warehouse.Count(ctx, "("+rows+mine+")"); err != nil {
				return nil, err
			} else if count > 0 && len(r.files) == 0 {
				return nil, fmt.Errorf("a step of %s reads %s, which DW has only masked; undo the batches and load their files again, "+
					"and set `keep_input: true` for those to come", feed.Name, column)
			} else if count > 0 {
				c.notify(feed, "%d row(s) stay as they are: they are not from a kept file, and DW has %s only masked", count, column)
			}
			rows += " AND 0"
		}
		r.rows = c.rowsToRecycle(rows+mine, nil) + " UNION ALL " + c.rejectsToRecycle(c.retriable()+" AND "+dated+mine, nil)
		return c.recycle(ctx, r)
	})
}

func withinDays(value string, first, last time.Time) string {
	return fmt.Sprintf("toDate32(%s) BETWEEN toDate32('%s') AND toDate32('%s')", value, first.Format(time.DateOnly), last.Format(time.DateOnly))
}

// reread adds an input for each origin of these heirs that has a kept copy. It returns the places that no such copy covers.
func (c *custody) reread(ctx context.Context, heirs []*control.File, r *recycling) (others []control.Place, err error) {
	for _, heir := range heirs {
		lineage := heir.Lineage
		if lineage.ByHand || !c.hasKept(heir) {
			others = append(others, lineage.Parent)
		} else if !slices.ContainsFunc(r.files, func(file *control.File) bool { return file.Lineage.Origin == lineage.Origin }) {
			path, err := c.thaw(ctx, heir)
			if err != nil {
				return nil, err
			}
			lineage.Parent, lineage.Reread = lineage.Origin, true
			r.files, r.inputs = append(r.files, heir), append(r.inputs, ingest.Input{Name: heir.Name, Path: path})
		}
	}
	return others, nil
}

// rowsToRecycle turns a query for DW's rows into one for recycled rows. DW does not know their lines.
// A column that is among the fixes gets that expression's value.
func (c *custody) rowsToRecycle(rows string, fixes map[string]*project.Expression) string {
	keys := "SELECT toUInt32(0) AS _keyed_attempt, toUInt64(0) AS _keyed_row, _keyed_row AS _first_row, toUInt128(0) AS _key, _keyed_row AS _hash"
	if len(c.feed.Key) > 0 {
		keys = fmt.Sprintf(`SELECT _attempt AS _keyed_attempt, _row AS _keyed_row, if(_origin_attempt = 0, _row, _origin_row) AS _first_row, _key, _hash
			FROM %s WHERE (_attempt, _row) IN (SELECT _attempt, _row FROM (%s))`, c.keys, rows)
	}
	hashes := "'', ''"
	if slices.ContainsFunc(c.feed.Columns, func(column *project.Column) bool { return column.Masked() }) {
		hashes = "toString(ifNull(_key, 0)), toString(ifNull(_hash, 0))"
	}
	return fmt.Sprintf(`SELECT _attempt, _file, ifNull(_first_row, _row) AS _origin_row, '' AS _source, toInt64(0) AS _line,
		[toString(_origin_row), toString(_row), '', %s, %s] AS _tag, [%s] AS _cells, emptyArrayString() AS _shown, emptyArrayString() AS _edited
		FROM (%s) AS _rows LEFT ANY JOIN (%s) AS _keys ON _attempt = _keyed_attempt AND _row = _keyed_row`,
		hashes, digest(c.feed, storedValue), fixedCells(c.feed, fixes), rows, keys)
}

// cellsOf is SQL for the text that the reader takes for each stored value of a feed's columns.
func cellsOf(feed *project.Feed) string { return fixedCells(feed, nil) }

// fixedCells spells a fix's value in full, so that the reader judges whether it fits its column.
func fixedCells(feed *project.Feed, fixes map[string]*project.Expression) string {
	return joinEach(feed.Columns, func(column *project.Column) string {
		value, fix := warehouse.Name(column.Name), fixes[column.Name]
		if fix != nil {
			value = fix.SQL()
		}
		switch {
		case column.Type == project.DateTime:
			// With its offset, a time that a clock change repeats is read back as itself.
			return fmt.Sprintf("ifNull(replaceOne(formatDateTime(%s, '%%F %%T.%%f%%z'), '.000000', ''), '')", value)
		case fix == nil:
			return ingest.Spelling(feed, &column.Field)
		case column.Type.Numeric() && feed.Source.Decimal == ",":
			return fmt.Sprintf("ifNull(replaceOne(toString(%s), '.', ','), '')", value)
		}
		return fmt.Sprintf("ifNull(toString(%s), '')", value)
	})
}

func digest(feed *project.Feed, value func(*project.Field) string) string {
	return fmt.Sprintf("hex(sipHash128(toString(tuple(%s))))", joinEach(feed.Fields, value))
}

// vacate ends the rows that reprocessing replaces, before the keys are judged, so that their
// successors can take their keys. A row that comes out as it is stays where it is.
func (a *attempt) vacate(ctx context.Context) error {
	fromDW := fmt.Sprintf("%s != ''", tagDigest)
	err := a.warehouse.Exec(ctx, a.leave(fmt.Sprintf("%s WHERE %s = %s", a.plan.over(a.ods, fromDW+" AND NOT "+a.judged("1")), tagDigest, digest(a.feed, a.plan.stored))))
	if err != nil {
		return err
	}
	changed := fmt.Sprintf("SELECT %s, _file AS _by_file FROM %s WHERE %s AND NOT %s", a.parent(), a.ods, fromDW, a.judged("_verdict = %d", unchanged))
	return a.stageFrom(ctx, a.tombstones, fmt.Sprintf("SELECT %s, _attempt, _row, %d, _by_file FROM %s AS _old INNER JOIN (%s) AS _changed ON _attempt = _parent_attempt AND _row = _parent_row",
		a.time(), a.number, a.rows, changed))
}

// vacateReread ends all that came of the files which are read again, but for the lines that a person
// has corrected or dismissed. Those get their verdict here, before any check can give them another.
func (a *attempt) vacateReread(ctx context.Context) error {
	for i, file := range a.batch.Files {
		if file.Lineage == nil || !file.Lineage.Reread {
			continue
		}
		origin := []control.Place{file.Lineage.Origin}
		byHand, err := a.endFamily(ctx, uint32(i), origin, func(heir *control.File) bool { return heir.Lineage.ByHand })
		if err != nil {
			return err
		}
		settled := fmt.Sprintf(`_file = %d AND (%s, _line) IN (SELECT toString(source), line FROM (%s) WHERE id IN (
			SELECT id FROM (%s) WHERE %s AND (state = '%s' OR %s)))`,
			i, a.source(), a.standingRejects(a.before), a.standingClosures(a.before), among("_origin_attempt", "_origin_file", origin), stateDismissed, among("_attempt", "_file", byHand))
		if err := a.warehouse.Exec(ctx, a.leave(fmt.Sprintf("%s WHERE %s", a.ods, settled))); err != nil {
			return err
		}
	}
	return nil
}

// leave is the statement that judges some rows to be in DW as they should be.
func (a *attempt) leave(rows string) string {
	return fmt.Sprintf("INSERT INTO %s (_row, _file, _verdict) SELECT _row, _file, %d FROM %s", a.verdicts, unchanged, rows)
}
