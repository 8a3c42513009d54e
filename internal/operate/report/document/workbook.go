package document

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/decant-etl/decant/internal/base/export"
)

// Workbook has a sheet for each table.
func (d *Document) Workbook() (content []byte, err error) {
	b := newBook(excelize.NewFile(), d)
	defer func() { err = errors.Join(err, b.Close()) }()
	for _, t := range d.All() {
		if err := b.addSheet(t); err != nil {
			return nil, err
		}
	}
	return b.content()
}

// book is a workbook that is being filled with one document.
type book struct {
	*excelize.File
	document *Document
	// sheets are the names that are taken.
	sheets []string
	styles map[look]int
}

func newBook(file *excelize.File, d *Document) *book {
	return &book{File: file, document: d, styles: map[look]int{}}
}

func (b *book) content() ([]byte, error) {
	buffer, err := b.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}

var unfitForSheet = regexp.MustCompile(`[\[\]:*?/\\[:cntrl:]]`)

// newSheet adds a sheet whose name is as near to a title as spreadsheets allow. A new workbook's first sheet is renamed.
func (b *book) newSheet(title string) (name string, err error) {
	for n := 1; n == 1 || name == "" || strings.EqualFold(name, "History") || slices.ContainsFunc(b.sheets, func(s string) bool { return strings.EqualFold(s, name) }); n++ {
		suffix := ""
		if n > 1 {
			suffix = fmt.Sprint(" ", n)
		}
		letters := []rune(unfitForSheet.ReplaceAllString(title, " "))
		for len(utf16.Encode(letters))+len(suffix) > excelize.MaxSheetNameLength {
			letters = letters[:len(letters)-1]
		}
		name = strings.Trim(string(letters)+suffix, "' ")
	}
	if b.sheets = append(b.sheets, name); len(b.sheets) == 1 {
		return name, b.SetSheetName(b.GetSheetName(0), name)
	}
	_, err = b.NewSheet(name)
	return name, err
}

// cellKind is a cell's part in a sheet.
type cellKind uint8

const (
	bodyCell cellKind = iota
	totalCell
	headingCell
	titleCell
	noteCell
	warningCell
)

type look struct {
	kind   cellKind
	format string
}

const (
	textFormat = "@"
	fontFamily = "Calibri"
	faint      = "57606A"
)

func (b *book) style(l look) (id int, err error) {
	if id, made := b.styles[l]; made {
		return id, nil
	}
	fill := func(colour string) excelize.Fill {
		return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{colour}}
	}
	line := []excelize.Border{{Type: "bottom", Color: "D0D7DE", Style: 1}}
	wrapped := &excelize.Alignment{WrapText: true, Vertical: "top"}
	style := map[cellKind]excelize.Style{
		bodyCell:    {Border: line},
		totalCell:   {Border: line, Font: &excelize.Font{Bold: true}, Fill: fill("EEF2F6")},
		headingCell: {Font: &excelize.Font{Bold: true, Color: "FFFFFF"}, Fill: fill("1F4E79"), Alignment: &excelize.Alignment{WrapText: true, Horizontal: "center", Vertical: "center"}},
		titleCell:   {Font: &excelize.Font{Bold: true, Size: 15}},
		noteCell:    {Font: &excelize.Font{Size: 10, Color: faint}, Alignment: wrapped},
		warningCell: {Font: &excelize.Font{Size: 10, Bold: true, Color: "B42318"}, Alignment: wrapped},
	}[l.kind]
	if style.Font != nil {
		style.Font.Family = fontFamily
	}
	if l.format != (Format{}).code() {
		style.CustomNumFmt = &l.format
	}
	b.styles[l], err = b.NewStyle(&style)
	return b.styles[l], err
}

// keptDecimals are all that a cell must keep. More come of divisions and floats, and are worth less than a number that can be summed and drawn.
const keptDecimals = 2

func numberOf(v export.Value) (float64, bool) {
	number, fits := v.Float()
	if whole, fraction, _ := strings.Cut(v.Text, "."); !fits && len(fraction) > keptDecimals {
		_, fits = export.Value{Kind: v.Kind, Text: whole + "." + strings.Repeat("1", keptDecimals)}.Float()
	}
	return number, fits
}

// cell keeps text as text, and so a number with more digits than a spreadsheet has.
func (b *book) cell(v export.Value, f Format, kind cellKind) (cell excelize.Cell, err error) {
	l := look{kind, textFormat}
	if number, fits := numberOf(v); fits {
		cell.Value, l.format = number, f.code()
	} else if v.Kind != export.KindNull {
		if cell.Value = f.Spell(v); !export.FitsCell(v.Text) {
			return cell, errCellTooLong
		}
	}
	cell.StyleID, err = b.style(l)
	return cell, err
}
