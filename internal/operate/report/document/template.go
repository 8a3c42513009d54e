package document

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// maxTemplate bounds a template once it is unpacked.
const maxTemplate = 64 << 20

// Fill puts the document into the named cells and ranges of a workbook, and leaves its layout and formulas as they are.
// It adds a sheet only for what a reader must not miss: the changes, and the status of a marked copy that has no cell for it.
func (d *Document) Fill(template []byte) (content []byte, err error) {
	file, err := excelize.OpenReader(bytes.NewReader(template), excelize.Options{UnzipSizeLimit: maxTemplate, UnzipXMLSizeLimit: maxTemplate})
	if err != nil {
		return nil, message.Error("report.template_unreadable", "cause", err)
	}
	b := newBook(file, d)
	defer func() { err = errors.Join(err, b.Close()) }()
	b.sheets = b.GetSheetList()
	var filled, hasStatus bool
	for _, name := range b.GetDefinedName() {
		rows, known, err := d.named(name.Name)
		if known && err == nil {
			err = b.fill(name.RefersTo, rows)
		}
		if err != nil {
			return nil, message.Error("report.template_name", "name", name.Name, "cause", err)
		}
		_, plain := d.texts()[strings.ToLower(name.Name)]
		filled, hasStatus = filled || known && !plain, hasStatus || strings.EqualFold(name.Name, statusName)
	}
	if !filled {
		return nil, message.Error("report.template_unnamed", "name", nameOf(d.Tables[0].Name))
	}
	// The results that the formulas had in the template must not pass for this copy's.
	if err := errors.Join(b.UpdateLinkedValue(), b.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)})); err != nil {
		return nil, err
	}
	if d.Changes != nil {
		err = b.addSheet(d.Changes)
	} else if len(d.Marks) > 0 && !hasStatus {
		err = b.addSheet(&Table{Title: d.StatusTitle})
	}
	if err != nil {
		return nil, err
	}
	return b.content()
}

const statusName = "status"

func (d *Document) texts() map[string]string {
	return map[string]string{
		"title": d.Title, "period": d.Period, "date": d.Date, "from": d.From, "to": d.To, "for": d.For, "for_code": d.Code, statusName: d.Status,
	}
}

var unfitForName = regexp.MustCompile(`[^\pL\pN_.]`)

// nameOf spells a text as a workbook's names must be. They ignore case.
func nameOf(text string) string { return unfitForName.ReplaceAllString(text, "_") }

func sameName(name, text string) bool { return strings.EqualFold(name, nameOf(text)) }

// named gives what a name stands for: a text, SECTION, SECTION.COLUMN or SECTION.COLUMN.KEY. Any other name is the template's own.
func (d *Document) named(name string) (rows [][]export.Value, known bool, err error) {
	if text, known := d.texts()[strings.ToLower(name)]; known {
		return [][]export.Value{{export.TextOrNull(text)}}, true, nil
	}
	parts := strings.SplitN(name, ".", 3)
	at := slices.IndexFunc(d.Tables, func(t *Table) bool { return sameName(parts[0], t.Name) })
	if at < 0 && len(parts) > 1 && !strings.HasPrefix(name, "_") { // a form must not go out with an empty cell for a slip
		var names []string
		for _, t := range d.Tables {
			names = append(names, nameOf(t.Name))
		}
		return nil, false, project.UnknownName("noun.section", parts[0], names)
	} else if at < 0 {
		return nil, false, nil
	}
	t := d.Tables[at]
	first, end := 0, len(t.Columns)
	if len(parts) > 1 {
		var names []string
		for _, c := range t.Columns {
			names = append(names, nameOf(c.Name))
		}
		if first = slices.IndexFunc(names, func(column string) bool { return sameName(parts[1], column) }); first < 0 {
			return nil, true, project.UnknownName("noun.column", parts[1], names)
		}
		end = first + 1
	}
	for _, r := range t.Rows {
		if len(parts) < 3 || sameName(parts[2], r.Key) {
			rows = append(rows, r.Cells[first:end])
		}
	}
	if len(parts) == 3 && rows == nil {
		return nil, true, t.refuseKey(parts[2])
	}
	return rows, true, nil
}

// refuseKey fails for a key that no row can have on any day.
func (t *Table) refuseKey(key string) error {
	if strings.HasSuffix("."+strings.ToLower(key), "."+TotalKey) && !t.HasTotal {
		return message.Error("report.template_no_total")
	} else if t.Codes != nil && !sameName(key, TotalKey) && !slices.ContainsFunc(t.Codes, func(code string) bool { return sameName(key, code) }) {
		return message.Error("report.template_no_code", "key", key, "example", nameOf(t.Codes[0]))
	}
	return nil
}

var rangeReference = regexp.MustCompile(`^=?(?:'((?:[^']|'')+)'|([^'!]+))!(\$?[A-Z]+\$?\d+)(?::(\$?[A-Z]+\$?\d+))?$`)

// area has the first cell of each place in a range, row by row. Merged cells are one place.
func (b *book) area(reference string) (sheet string, places [][]string, err error) {
	found := rangeReference.FindStringSubmatch(reference)
	if found == nil {
		return "", nil, message.Error("report.template_not_a_range", "range", reference)
	}
	sheet = strings.ReplaceAll(found[1], "''", "'") + found[2]
	merged, err := b.GetMergeCells(sheet, true)
	if err != nil {
		return "", nil, err
	}
	covered := map[string]bool{}
	for _, m := range merged {
		for i, cell := range slices.Concat(cellsOf(m.GetStartAxis(), m.GetEndAxis())...) {
			covered[cell] = i > 0
		}
	}
	for _, row := range cellsOf(found[3], found[4]) {
		if row = slices.DeleteFunc(row, func(cell string) bool { return covered[cell] }); len(row) > 0 {
			places = append(places, row)
		}
	}
	return sheet, places, nil
}

// cellsOf names the cells from one to another, row by row. The last may be empty.
func cellsOf(first, last string) (rows [][]string) {
	left, top, _ := excelize.CellNameToCoordinates(first)
	right, bottom, _ := excelize.CellNameToCoordinates(last)
	for y := top; y <= max(top, bottom); y++ {
		var row []string
		for x := left; x <= max(left, right); x++ {
			row = append(row, cellName(x, y))
		}
		rows = append(rows, row)
	}
	return rows
}

// fill refuses rows that do not fit, and clears the places that are left. A cell that has a formula keeps it.
func (b *book) fill(reference string, rows [][]export.Value) error {
	sheet, places, err := b.area(reference)
	if err != nil {
		return err
	} else if len(places) == 0 {
		return message.Error("report.template_merged")
	} else if len(rows) > len(places) {
		return message.Error("report.template_too_short", "rows", len(rows), "room", len(places))
	}
	for y, row := range places {
		if y < len(rows) && len(rows[y]) > len(row) {
			return message.Error("report.template_too_narrow", "columns", len(rows[y]), "room", len(row))
		}
		for x, cell := range row {
			var v export.Value
			if y < len(rows) && x < len(rows[y]) {
				v = rows[y][x]
			}
			if err := b.set(sheet, cell, v); err != nil {
				return fmt.Errorf("%s: %w", cell, err)
			}
		}
	}
	return nil
}

func (b *book) set(sheet, cell string, v export.Value) error {
	if formula, err := b.GetCellFormula(sheet, cell); err != nil || formula != "" {
		return err
	}
	switch number, fits := numberOf(v); {
	case fits:
		return b.SetCellFloat(sheet, cell, number, -1, 64)
	case v.Kind == export.KindNull:
		return b.SetCellDefault(sheet, cell, "")
	case v.Kind == export.KindNumber: // as text, it would be left out of the form's sums
		return message.Error("report.template_digits", "number", v.Text)
	case !export.FitsCell(v.Text):
		return errCellTooLong
	}
	return b.SetCellStr(sheet, cell, v.Text)
}
