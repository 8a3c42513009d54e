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

	"golang.org/x/text/width"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// readCorrections reads a file of exported rejects into a scratch table, by the same reader as a
// source, and makes sure that each of its rows belongs to one reject of the feed.
func (c *custody) readCorrections(ctx context.Context, file *correctionFile) error {
	name := filepath.Base(file.path)
	file.table = c.inODS(c.feed, 0, "corrections")
	sheet := &project.Feed{Name: c.feed.Name, Zone: c.feed.Zone, Source: project.Source{Encoding: "utf-8"}}
	if c.feed.Source.Decimal == "," {
		sheet.Source.Decimal = "," // for a workbook's own numbers
	}
	for _, heading := range append([]string{headingID, headingVersion}, columnNames(c.feed)...) {
		sheet.Columns = append(sheet.Columns, &project.Column{
			Field: project.Field{Name: heading, Type: project.String}, From: []string{heading},
			Trim: new(heading == headingID || heading == headingVersion), Optional: heading == headingVersion,
		})
	}
	tallies, err := (&plan{Loader: c.Loader, feed: sheet}).fill(ctx, file.table, []ingest.Input{{Name: name, Path: file.path}}, ingest.Options{})
	if err != nil {
		return err
	} else if tallies[0].Err != nil {
		fault, _, _ := strings.Cut(tallies[0].Err.Error(), "; ") // the reader's advice is for a feed's source
		return fmt.Errorf("%s cannot be read as `rejects export` wrote it: %s; keep its headings, and save it as XLSX or as CSV UTF-8, which Excel has under File, Save As", name, fault)
	}
	file.commaAmbiguous = tallies[0].Details.CommaAmbiguous
	rows := fmt.Sprintf("%s WHERE ifNull(_id, '') != '%s'", file.table, inDW)
	faults, err := c.warehouse.Strings(ctx, fmt.Sprintf(`SELECT format('line {}: {}', _line, multiIf(
			_fault != 0, _problems[1].3,
			isNull(_id), 'it has no _id; only rejects can be replayed, and new rows belong in the source',
			NOT match(_id, '^[0-9]+-[0-9]+$'), format('{} is no _id as it was exported; a spreadsheet turns one such as 4-1 into a date when it opens CSV, so export as XLSX', _id),
			_id NOT IN (SELECT id FROM (%[2]s)), format('this feed has no reject {}; it may be of another feed, or of a batch that was undone', _id),
			_id IN (SELECT _id FROM %[1]s GROUP BY _id HAVING count() > 1), format('reject {} stands in the file twice', _id),
			isNotNull(_version) AND (_id, _version) NOT IN (SELECT id, concat('v', toString(_attempt)) FROM (%[2]s)),
				format('reject {} never had this _version, or the replay that made it was undone; export it again', _id),
			NULL)) AS _message FROM %[1]s AND isNotNull(_message) ORDER BY _row LIMIT 1`, rows, c.standingRejects(c.snapshot())))
	if err == nil && len(faults) > 0 {
		return fmt.Errorf("%s, %s", name, faults[0])
	}
	return err
}

// saySkipped counts the rows of a file that bring no change and are not tried again.
func (c *custody) saySkipped(ctx context.Context, file *correctionFile) error {
	name := filepath.Base(file.path)
	var closed, unfilled uint64
	err := c.warehouse.One(ctx, fmt.Sprintf(`SELECT countIf(_id NOT IN (SELECT id FROM (%[1]s))),
		countIf(_id IN (SELECT id FROM (%[1]s) WHERE class = '%s') AND NOT arrayExists(notEmpty, _edited)) FROM (%s)`,
		c.openRejects(c.snapshot()), classMalformed, correctedRows(c.feed, file.table)), &closed, &unfilled)
	if closed > 0 {
		c.notify(c.feed, "skipped %d row(s) of %s whose rejects are closed already", closed, name)
	}
	if unfilled > 0 {
		c.notify(c.feed, "skipped %d malformed row(s) of %s: their columns are not filled in, and %s is not read", unfilled, name, RawValue)
	}
	return err
}

// correctedRows is a query for the _id, the version and the _edited cells of each reject that came back.
func correctedRows(feed *project.Feed, table warehouse.Table) string {
	cells := joinEach(columnNames(feed), func(name string) string { return fmt.Sprintf("ifNull(%s, '')", warehouse.Name(name)) })
	return fmt.Sprintf("SELECT assumeNotNull(_id) AS _id, toUInt32OrZero(substring(ifNull(_version, ''), 2)) AS _saw, [%s] AS _edited FROM %s WHERE _id != '%s'", cells, table, inDW)
}

// correct puts the cells that a person changed in place of the stored ones, and lists their numbers, from 1.
func (r *recycled) correct(feed *project.Feed, file *correctionFile) (corrected []string, err error) {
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
		return nil, fmt.Errorf("%s: it is hidden, since it may hold a masked value, and would be loaded in clear; it must be retyped or cleared", strings.Join(unseen, ", "))
	}
	if *r.part(tagMaskedHash) != "" && (retyped || rekeyed && keyIsMasked(feed)) {
		if left {
			return nil, errors.New("it came from DW, where its masked values are gone; to change one of them or its key, type them all in full")
		}
		*r.part(tagMaskedKey), *r.part(tagMaskedHash) = "", ""
	}
	return corrected, nil
}

// hidden tells whether a reject's cell, of a column without a mask, is kept from people.
func (r *recycled) hidden(feed *project.Feed, column int) bool {
	return len(r.shown) > 0 && r.shown[column] == redacted && r.cells[column] != redacted && !feed.Columns[column].Masked()
}

// correctedColumn compares the texts of a column's cells.
type correctedColumn struct {
	*project.Column
	typer        ingest.Typer
	decimalComma bool
}

func correctedColumns(feed *project.Feed) ([]correctedColumn, error) {
	columns := make([]correctedColumn, len(feed.Columns))
	for i, column := range feed.Columns {
		typer, err := ingest.SourceTyper(feed, column)
		if err != nil {
			return nil, err
		}
		columns[i] = correctedColumn{column, typer, feed.Source.Decimal == ","}
	}
	return columns, nil
}

func (c correctedColumn) reads(cell string) bool {
	_, readable := c.typer.Canonical(cell)
	return readable
}

// oneComma is a number whose comma may be a decimal one, or part thousands.
var oneComma = regexp.MustCompile(`^[^.,]*\d,\d{3}[^\d.,]*$`)

// twoNumbers tells whether a cell is a thousand times less under the other decimal mark than the feed's.
func (c correctedColumn) twoNumbers(cell string) bool {
	if cell = width.Fold.String(cell); c.decimalComma {
		return c.Type.Numeric() && onePoint.MatchString(cell)
	}
	return c.Type.Numeric() && oneComma.MatchString(cell)
}

// clear tells whether a cell has one value, which no other spelling of it would mend.
func (c correctedColumn) clear(cell string) bool {
	return c.reads(cell) && !c.twoNumbers(cell) && c.Pattern == ""
}

// agrees tells whether two cells give one value.
func (c correctedColumn) agrees(a, b string) bool {
	a, b = export.Unguard(a), export.Unguard(b)
	first, _ := c.typer.Canonical(a)
	second, _ := c.typer.Canonical(b)
	return sameCell(a, b) || first == second && c.clear(a) && c.clear(b)
}

// same tells whether one cell in place of another is no correction. Any change to a text is one.
func (c correctedColumn) same(a, b string) bool {
	return sameCell(a, b) || c.Type != project.String && c.agrees(a, b)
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

// damage tells a change that a person cannot have meant, or that may mean two things.
func (f *correctionFile) damage(column correctedColumn, exported, edited string) error {
	mended := column.Type != project.String && !column.clear(exported) && column.reads(edited) && !export.Shortened(exported, edited)
	switch {
	case (column.Masked() || exported == redacted) && strings.Contains(edited, "*"):
		return errors.New("it is masked; leave the cell as it was, or type the whole value")
	case column.twoNumbers(edited) && column.decimalComma:
		return errors.New("the feed has a decimal comma, so a point before three digits may mean two numbers; write a comma, or leave the point out")
	case column.twoNumbers(edited) && f.commaAmbiguous:
		return errors.New("in a file with semicolons, a comma before three digits may mean two numbers; write a point, or leave the comma out")
	case !f.fromForm && !mended && export.Respelled(exported, edited):
		return fmt.Errorf("%.40q has become %.40q, as when a spreadsheet opens CSV; export as XLSX, which keeps text as text, or put a space before the new value if it is meant", exported, edited)
	}
	return nil
}
