package layers

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// readCorrections reads a file of exported rejects into a scratch table, by the same reader as a
// source, and makes sure that each of its rows belongs to one reject of the feed.
func (c *custody) readCorrections(ctx context.Context, path string) (warehouse.Table, error) {
	name := filepath.Base(path)
	table := c.inODS(c.feed, 0, "corrections")
	sheet := &project.Feed{Name: c.feed.Name, Zone: c.feed.Zone, Source: project.Source{Encoding: "utf-8"}}
	for _, heading := range append([]string{headingID, headingVersion}, columnNames(c.feed)...) {
		sheet.Columns = append(sheet.Columns, &project.Column{
			Field: project.Field{Name: heading, Type: project.String}, From: []string{heading},
			Trim: new(heading == headingID || heading == headingVersion), Optional: heading == headingVersion,
		})
	}
	tallies, err := (&plan{Loader: c.Loader, feed: sheet}).fill(ctx, table, []ingest.Input{{Name: name, Path: path}}, ingest.Options{})
	if err != nil {
		return table, err
	} else if tallies[0].Err != nil {
		return table, fmt.Errorf("%s cannot be read as `rejects export` wrote it; keep its headings, and save it as XLSX or as CSV UTF-8: %w", name, tallies[0].Err)
	}
	rows := fmt.Sprintf("%s WHERE ifNull(_id, '') != '%s'", table, inDW)
	faults, err := c.warehouse.Strings(ctx, fmt.Sprintf(`SELECT format('line {}: {}', _line, multiIf(
			_fault != 0, _problems[1].3,
			isNull(_id), 'it has no _id; only rejects can be replayed, and new rows belong in the source',
			_id NOT IN (SELECT id FROM (%[2]s)), format('this feed has no reject {}; it may be of another feed, or of a batch that was undone', _id),
			_id IN (SELECT _id FROM %[1]s GROUP BY _id HAVING count() > 1), format('reject {} stands in the file twice', _id),
			isNotNull(_version) AND (_id, _version) NOT IN (SELECT id, concat('v', toString(_attempt)) FROM (%[2]s)),
				format('reject {} never had this _version, or the replay that made it was undone; export it again', _id),
			NULL)) AS _message FROM %[1]s AND isNotNull(_message) ORDER BY _row LIMIT 1`, rows, c.standingRejects(c.snapshot())))
	if err != nil {
		return table, err
	} else if len(faults) > 0 {
		return table, fmt.Errorf("%s, %s", name, faults[0])
	}
	var closed, unfilled uint64
	err = c.warehouse.One(ctx, fmt.Sprintf(`SELECT countIf(_id NOT IN (SELECT id FROM (%[1]s))),
		countIf(_id IN (SELECT id FROM (%[1]s) WHERE class = '%s') AND NOT arrayExists(notEmpty, _edited)) FROM (%s)`,
		c.openRejects(c.snapshot()), classMalformed, correctedRows(c.feed, table)), &closed, &unfilled)
	if closed > 0 {
		c.notify(c.feed, "skipped %d row(s) of %s whose rejects are closed already", closed, name)
	}
	if unfilled > 0 {
		c.notify(c.feed, "skipped %d malformed row(s) of %s: their columns are not filled in, and %s is not read", unfilled, name, RawValue)
	}
	return table, err
}

// correctedRows is a query for the _id, the version and the _edited cells of each reject that came back.
func correctedRows(feed *project.Feed, table warehouse.Table) string {
	cells := joinEach(columnNames(feed), func(name string) string { return fmt.Sprintf("ifNull(%s, '')", warehouse.Name(name)) })
	return fmt.Sprintf("SELECT assumeNotNull(_id) AS _id, toUInt32OrZero(substring(ifNull(_version, ''), 2)) AS _saw, [%s] AS _edited FROM %s WHERE _id != '%s'", cells, table, inDW)
}

// correct puts the cells that a person changed in place of the stored ones, and lists their numbers, from 1.
func (r *recycled) correct(feed *project.Feed) (corrected []string, err error) {
	var retyped, left, rekeyed bool
	for i, edited := range r.edited {
		column, shown := feed.Columns[i], r.shown[i]
		overtaken := slices.Contains(r.overtaken, column.Name)
		if sameCell(edited, shown) || sameCell(edited, r.exported[i]) || overtaken && sameCell(edited, r.cells[i]) {
			left = left || column.Masked() && shown != ""
			continue
		} else if overtaken {
			return nil, fmt.Errorf("%s: %w", column.Name, errClash)
		}
		edited = export.Unguard(edited)
		if err := damage(column, shown, edited); err != nil {
			return nil, fmt.Errorf("%s: %w", column.Name, err)
		}
		r.cells[i], corrected = edited, append(corrected, strconv.Itoa(i+1))
		retyped, rekeyed = retyped || column.Masked(), rekeyed || slices.Contains(feed.Key, column.Name)
	}
	if *r.part(tagMaskedHash) != "" && (retyped || rekeyed && keyIsMasked(feed)) {
		if left {
			return nil, errors.New("it came from DW, where its masked values are gone; to change one of them or its key, type them all in full")
		}
		*r.part(tagMaskedKey), *r.part(tagMaskedHash) = "", ""
	}
	return corrected, nil
}

func sameCell(a, b string) bool { return legible(export.Unguard(a)) == legible(export.Unguard(b)) }

// legible leaves out what a spreadsheet does not keep of a cell, so that losing it is no correction.
func legible(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == unicode.ReplacementChar {
			return -1
		}
		return r
	}, cell)
}

var (
	digitsOnly = regexp.MustCompile(`^\d+$`)
	scientific = regexp.MustCompile(`^\d([.,]\d+)?E\+\d+$`)
)

// damage tells a change that a person cannot have meant.
func damage(column *project.Column, shown, edited string) error {
	switch {
	case (column.Masked() || shown == redacted) && strings.Contains(edited, "*"):
		return errors.New("it is masked; leave the cell as it was, or type the whole value")
	case digitsOnly.MatchString(shown) && scientific.MatchString(edited):
		return errors.New("the spreadsheet has rounded its digits; export as XLSX, which keeps text as text")
	case column.Type == project.String && digitsOnly.MatchString(shown) && edited != "" && edited == strings.TrimLeft(shown, "0"):
		return errors.New("its leading zeros are gone, as when a spreadsheet opens CSV; export as XLSX, or put a space before the digits if that is meant")
	}
	return nil
}
