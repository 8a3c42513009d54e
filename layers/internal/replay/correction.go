package replay

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/rejects"
	"github.com/decant-etl/decant/layers/transform"
)

// readCorrections reads a file of exported rejects into a scratch table, by the same reader as a
// source, and makes sure that each of its rows belongs to one reject of the feed.
func (rp Replayer) readCorrections(ctx context.Context, file *correctionFile) error {
	name := filepath.Base(file.path)
	file.table = rp.Locked.Scratch(rp.Locked.Warehouse.ODS, 0, "corrections")
	sheet := &project.Feed{Name: rp.Locked.Feed.Name, Zone: rp.Locked.Feed.Zone, Source: project.Source{Encoding: "utf-8"}}
	if rp.Locked.Feed.Source.Decimal == "," {
		sheet.Source.Decimal = "," // for a workbook's own numbers
	}
	for _, heading := range append([]string{rejects.HeadingID, rejects.HeadingVersion}, feedtable.ColumnNames(rp.Locked.Feed)...) {
		sheet.Columns = append(sheet.Columns, &project.Column{
			Field: project.Field{Name: heading, Type: coltype.String}, From: []string{heading},
			Trim: new(heading == rejects.HeadingID || heading == rejects.HeadingVersion), Optional: heading == rejects.HeadingVersion,
		})
	}
	tallies, err := pipeline.Fill(ctx, rp.Locked, transform.New(sheet, transform.Inputs{}), file.table, []ingest.Input{{Name: name, Path: file.path}}, ingest.Options{})
	if err != nil {
		return err
	} else if tallies[0].Err != nil {
		return unreadable(name, tallies[0].Err)
	}
	file.commaAmbiguous = tallies[0].Details.CommaAmbiguous
	rows := fmt.Sprintf("%s WHERE ifNull(_id, '') != '%s'", file.table, rejects.InDW)
	query := fmt.Sprintf(`SELECT toInt64(_line), ifNull(_id, ''), _problems[1].3, toUInt8(multiIf(
			_fault != 0, 1, isNull(_id), 2, NOT match(_id, '^[0-9]+-[0-9]+$'), 3, _id NOT IN (SELECT id FROM (%[2]s)), 4,
			_id IN (SELECT _id FROM %[1]s GROUP BY _id HAVING count() > 1), 5,
			isNotNull(_version) AND (_id, _version) NOT IN (SELECT id, concat('v', toString(_attempt)) FROM (%[2]s)), 6,
			0)) AS _wrong FROM %[1]s AND _wrong > 0 ORDER BY _row LIMIT 1`, rows, rp.Locked.Tables.StandingRejects(rp.Locked.Snapshot()))
	return rp.Locked.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var line int64
		var id, problem string
		var wrong uint8
		if err := row.Scan(&line, &id, &problem, &wrong); err != nil {
			return err
		}
		return fmt.Errorf("%s, line %d: %w", name, line, []error{
			1: unreadable(name, message.Plain(problem)),
			2: message.Error("correction.id_missing"),
			3: message.Error("correction.id_invalid", "id", id),
			4: message.Error("correction.id_unknown", "id", id),
			5: message.Error("correction.id_repeated", "id", id),
			6: message.Error("correction.version_unknown", "id", id),
		}[wrong])
	})
}

// unreadable puts its own advice in place of the reader's, which is for a feed's source.
func unreadable(file string, err error) error {
	cause, _, _ := strings.Cut(err.Error(), "; ")
	switch message.CodeOf(err) {
	case "file.header_names_none":
		return message.Error("correction.not_the_workbook", "file", file, "columns", strconv.Quote(rejects.HeadingID))
	case "file.columns_missing", "file.columns_misnamed":
		return message.Error("correction.not_the_workbook", "file", file, "columns", quotedNames.FindString(cause))
	case "file.wrong_encoding":
		cause = message.Text("correction.not_utf8")
	}
	return message.Error("correction.file_unreadable", "file", file, "cause", cause)
}

var quotedNames = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:, "(?:[^"\\]|\\.)*")*`)

// saySkipped counts the rows of a file that bring no change and are not tried again.
func (rp Replayer) saySkipped(ctx context.Context, file *correctionFile) error {
	name := filepath.Base(file.path)
	var closed, unfilled uint64
	err := rp.Locked.Warehouse.One(ctx, fmt.Sprintf(`SELECT countIf(_id NOT IN (SELECT id FROM (%[1]s))),
		countIf(_id IN (SELECT id FROM (%[1]s) WHERE class = '%s') AND NOT arrayExists(notEmpty, _edited)) FROM (%s)`,
		rp.Locked.Tables.OpenRejects(rp.Locked.Snapshot()), feedtable.ClassMalformed, correctedRows(rp.Locked.Feed, file.table)), &closed, &unfilled)
	if closed > 0 {
		rp.Locked.Notify("correction.skipped_closed", "rows", closed, "file", name)
	}
	if unfilled > 0 {
		rp.Locked.Notify("correction.skipped_malformed", "rows", unfilled, "file", name, "column", feedtable.RawValue)
	}
	return err
}

// correctedRows is a query for the _id, the version and the _edited cells of each reject that came back.
func correctedRows(feed *project.Feed, table warehouse.Table) string {
	cells := warehouse.List(feedtable.ColumnNames(feed), func(name string) string { return fmt.Sprintf("ifNull(%s, '')", warehouse.Name(name)) })
	return fmt.Sprintf("SELECT assumeNotNull(_id) AS _id, toUInt32OrZero(substring(ifNull(_version, ''), 2)) AS _saw, [%s] AS _edited FROM %s WHERE _id != '%s'", cells, table, rejects.InDW)
}

// correct puts the cells that a person changed in place of the stored ones, and lists their numbers, from 1.
func (r *replayedRow) correct(feed *project.Feed, file *correctionFile) (corrected []string, err error) {
	var retyped, left, rekeyed bool
	var unseen []string
	for i, edited := range r.edited {
		column, shown := file.columns[i], r.shown[i]
		overtaken := slices.Contains(r.overtaken, column.Name)
		if overtaken && column.agrees(edited, r.cells[i]) {
			left = left || column.Masked() && shown != ""
			continue
		} else if column.same(edited, shown) || column.same(edited, r.exported[i]) {
			left = left || column.Masked() && shown != ""
			// A cell that cannot be read keeps its row out of DW.
			if r.hidden(feed, i) && column.reads(r.cells[i]) {
				unseen = append(unseen, column.Name)
			}
			continue
		}
		edited = export.Unguard(edited)
		if err := file.damage(column, export.Unguard(r.exported[i]), edited); err != nil {
			return nil, fmt.Errorf("%s: %w", column.Name, err)
		} else if overtaken {
			return nil, fmt.Errorf("%s: %w", column.Name, errClash)
		}
		r.cells[i], corrected = edited, append(corrected, strconv.Itoa(i+1))
		retyped, rekeyed = retyped || column.Masked(), rekeyed || slices.Contains(feed.Key, column.Name)
	}
	if len(corrected) > 0 && len(unseen) > 0 {
		return nil, message.Error("correction.hidden_cell", "columns", strings.Join(unseen, ", "))
	}
	if *r.part(transform.TagMaskedHash) != "" && (retyped || rekeyed && feedtable.KeyIsMasked(feed)) {
		if left {
			return nil, message.Error("correction.masked_values_gone")
		}
		*r.part(transform.TagMaskedKey), *r.part(transform.TagMaskedHash) = "", ""
	}
	return corrected, nil
}

// hidden tells whether a reject's cell, of a column without a mask, is kept from people.
func (r *replayedRow) hidden(feed *project.Feed, column int) bool {
	return len(r.shown) > 0 && r.shown[column] == feedtable.Redacted && r.cells[column] != feedtable.Redacted && !feed.Columns[column].Masked()
}
