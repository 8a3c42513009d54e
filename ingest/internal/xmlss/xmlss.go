// Package xmlss reads workbooks in the form XML Spreadsheet 2003.
package xmlss

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/ingest/internal/badbytes"
	"github.com/decant-etl/decant/ingest/internal/markup"
	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
)

var root = regexp.MustCompile(`(?s)^\s*(?:(?:<\?.*?\?>|<!--.*?-->)\s*)*<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet`)

// Starts tells whether a text is the start of such a workbook.
func Starts(head []byte) bool { return root.Match(head) }

// maxStyles is more than Excel allows.
const maxStyles = 1 << 18

type reader struct {
	to       *sheet.Recorder
	styles   map[string]sheet.Style
	styleID  string
	date1904 bool

	sheet *sheet.Recording
	row   sheet.Row
	// A cell without a style has that of its row, or else of its column.
	columnStyles []string
	rowStyle     string
	// nextRow and nextColumn are where an element without an index lies. Both count from 1.
	nextRow, nextColumn int
	cell                cell
}

type cell struct {
	index           int
	style, dataType string
	formula         bool
	text            []byte
}

// Read records the sheets of a document, whose bad bytes are escaped.
func Read(stream *markup.Stream, to *sheet.Recorder) error {
	r := &reader{to: to, styles: map[string]sheet.Style{}}
	var open []string
	for {
		token, err := stream.Token()
		switch t := token.(type) {
		case xml.StartElement:
			open = append(open, t.Name.Local)
			err = r.start(placeOf(open), t)
		case xml.EndElement:
			err, open = r.end(placeOf(open)), open[:len(open)-1]
		case xml.CharData:
			err = r.text(open, t)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// places has the elements that matter, by their ancestors. A Row or a Data elsewhere is something else.
var places = [][]string{
	1: {"Styles", "Worksheet", "ExcelWorkbook"},
	2: {"Style", "Table", "WorksheetOptions", "Date1904"},
	3: {"NumberFormat", "Column", "Row", "Visible"},
	4: {"Cell"},
	5: {"Data"},
}

// placeOf is the name of the innermost open element, if that is one of places.
func placeOf(open []string) string {
	if len(open) < 2 {
		return ""
	}
	for depth := 1; depth < len(open); depth++ {
		if depth >= len(places) || !slices.Contains(places[depth], open[depth]) {
			return ""
		}
	}
	return open[len(open)-1]
}

// count reads an attribute that is a small number, or else gives a default.
func count(e xml.StartElement, name string, otherwise int) int {
	if text := markup.Attribute(e, name); text != "" {
		if n, err := strconv.ParseUint(text, 10, 31); err == nil {
			return int(n)
		}
	}
	return otherwise
}

func (r *reader) start(place string, e xml.StartElement) (err error) {
	switch style := markup.Attribute(e, "StyleID"); {
	case place == "Date1904":
		r.date1904 = true
	case place == "Style":
		if len(r.styles) == maxStyles {
			return message.Error("sheet.too_many_styles", "limit", maxStyles)
		}
		r.styleID = key(markup.Attribute(e, "ID"))
		r.styles[r.styleID] = r.styles[key(markup.Attribute(e, "Parent"))]
	case place == "NumberFormat":
		code := markup.Attribute(e, "Format")
		r.styles[r.styleID] = sheet.StyleOfCode(cmp.Or(namedFormats[code], code))
	case place == "Worksheet":
		r.sheet, err = r.to.Start(key(markup.Attribute(e, "Name")), 0)
		r.nextRow, r.columnStyles = 1, nil
	case r.sheet == nil:
	case place == "Column":
		first := count(e, "Index", len(r.columnStyles)+1) - 1
		for i := len(r.columnStyles); i <= first+count(e, "Span", 0) && i < sheet.MaxColumns; i++ {
			r.columnStyles = append(r.columnStyles, "")
			if i >= first {
				r.columnStyles[i] = key(style)
			}
		}
	case place == "Row":
		r.row.Reset(max(r.nextRow, count(e, "Index", 0)))
		r.nextRow, r.nextColumn, r.rowStyle = r.row.Number+1+count(e, "Span", 0), 1, style
	case place == "Cell":
		index, across := count(e, "Index", r.nextColumn)-1, count(e, "MergeAcross", 0)
		r.nextColumn = index + across + 2
		if index < 0 || index >= sheet.MaxColumns {
			return sheet.Outside(r.row.Number)
		}
		if style = cmp.Or(style, r.rowStyle); style == "" && index < len(r.columnStyles) {
			style = r.columnStyles[index]
		}
		r.cell = cell{index: index, style: key(style), formula: markup.Attribute(e, "Formula") != "", text: r.cell.text[:0]}
		return r.sheet.Merge(sheet.Merge{Top: r.row.Number, Bottom: r.row.Number + count(e, "MergeDown", 0), Left: index, Right: index + across})
	case place == "Data":
		r.cell.dataType = markup.Attribute(e, "Type")
	}
	return err
}

// key bounds a name that is kept in memory.
func key(name string) string {
	const most = 100
	if len(name) > most {
		return strings.ToValidUTF8(strings.Clone(name[:most]), "")
	}
	return name
}

// namedFormats has codes for the formats that go by a name.
var namedFormats = map[string]string{
	"General Date": "y h", "Long Date": "y", "Medium Date": "y", "Short Date": "y", "Long Time": "h", "Medium Time": "h", "Short Time": "h",
	"Fixed": "0.00", "Standard": "0.00", "Currency": "0.00", "Euro Currency": "0.00",
	"General Number": "0", "Percent": "0", "Scientific": "0", "Yes/No": "0", "True/False": "0", "On/Off": "0",
}

func (r *reader) text(open []string, text []byte) error {
	switch place := placeOf(open[:min(len(open), len(places))]); {
	case r.sheet == nil:
	case place == "Data":
		if r.cell.text = append(r.cell.text, badbytes.Unescape(text)...); len(r.cell.text) > sheet.MaxRowBytes {
			return sheet.ErrLongRow
		}
	case place == "Visible" && bytes.Contains(text, []byte("Hidden")):
		sheets := r.to.Sheets()
		sheets[len(sheets)-1].Hidden = true
	}
	return nil
}

func (r *reader) end(place string) error {
	switch {
	case r.sheet != nil && place == "Row":
		return r.sheet.Add(&r.row)
	case r.sheet != nil && place == "Cell":
		return r.endCell(&r.cell)
	}
	return nil
}

func (r *reader) endCell(c *cell) error {
	switch value, style := bytes.TrimSpace(c.text), r.styles[c.style]; {
	case len(value) == 0 && c.formula && c.dataType != "String":
		return r.row.Set(c.index, sheet.Uncalculated, nil)
	case len(value) == 0:
	case c.dataType == "Number":
		return r.row.SetNumber(c.index, value, style, r.date1904)
	case c.dataType == "Boolean":
		c.text = strconv.AppendBool(c.text[:0], string(value) == "1" || bytes.EqualFold(value, []byte("true")))
	case c.dataType == "DateTime":
		c.text = moment(value, style)
	}
	return r.row.Set(c.index, sheet.Text, c.text)
}

// moment writes 2024-03-05T00:00:00.000 as the other forms give it. A time alone is stored on the day before the first.
func moment(stored []byte, style sheet.Style) []byte {
	stored = bytes.TrimSuffix(stored, []byte(".000"))
	if clock, alone := bytes.CutPrefix(stored, []byte("1899-12-31T")); alone && (style.Clock || string(clock) != "00:00:00") {
		return clock
	}
	if !style.Clock {
		stored = bytes.TrimSuffix(stored, []byte("T00:00:00"))
	}
	return bytes.Replace(stored, []byte("T"), []byte(" "), 1)
}
