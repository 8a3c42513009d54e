package document

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/xuri/excelize/v2"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

const (
	// headingRow comes under the title, the period and the status.
	headingRow = 4
	// leastWidth, in characters, leaves the status room above a narrow table.
	leastWidth = 90
	// headingWidth is where a heading goes on in another line.
	headingWidth = 18
	plainWidth   = 9
	lineHeight   = 14
	tallestRow   = 400
	chartWidth   = 640
	chartHeight  = 360
	// chartColumns and chartRows are as many plain ones as a chart covers.
	chartColumns = 11
	chartRows    = 21
	// narrowColumns fit on an upright page.
	narrowColumns = 4
	paperA4       = 9
)

var errCellTooLong = message.Error("report.cell_too_long", "limit", excelize.TotalCellChars)

// sheet writes one table.
type sheet struct {
	*book
	name   string
	table  *Table
	plot   *Plot
	stream *excelize.StreamWriter
}

func (b *book) addSheet(t *Table) (err error) {
	s := &sheet{book: b, table: t, plot: t.Plot()}
	if s.name, err = b.newSheet(t.Title); err != nil {
		return err
	} else if err := errors.Join(s.setUpPage(), s.addChart()); err != nil {
		return err
	} else if s.stream, err = b.NewStreamWriter(s.name); err != nil {
		return err
	}
	if err := s.writeHead(); err != nil {
		return err
	} else if err := s.writeRows(); err != nil {
		return fmt.Errorf("%s: %w", t.Title, err)
	}
	return s.stream.Flush()
}

func cellName(column, row int, absolute ...bool) string {
	name, _ := excelize.CoordinatesToCellName(column, row, absolute...) // a table has fewer columns than a sheet
	return name
}

func (s *sheet) reference(cells string) string {
	return "'" + strings.ReplaceAll(s.name, "'", "''") + "'!" + cells
}

func (s *sheet) columnRange(column, first, last int) string {
	return s.reference(cellName(column, first, true) + ":" + cellName(column, last, true))
}

// setUpPage prints the sheet one page wide, with its headings on each page.
func (s *sheet) setUpPage() error {
	orientation := "portrait"
	if s.plot != nil || len(s.table.Columns) > narrowColumns {
		orientation = "landscape"
	}
	return errors.Join(
		s.SetSheetProps(s.name, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		s.SetSheetView(s.name, 0, &excelize.ViewOptions{ShowGridLines: new(false)}),
		s.SetPageLayout(s.name, &excelize.PageLayoutOptions{Size: new(paperA4), Orientation: &orientation, FitToWidth: new(1), FitToHeight: new(0)}),
		s.SetDefinedName(&excelize.DefinedName{Name: "_xlnm.Print_Titles", Scope: s.name, RefersTo: s.reference(fmt.Sprintf("$%d:$%[1]d", headingRow))}))
}

// plotColumn is where the chart's points stand, beyond the chart, if they are not just the table's rows.
func (s *sheet) plotColumn() int { return len(s.table.Columns) + 2 + chartColumns }

func (s *sheet) addChart() error {
	p := s.plot
	if p == nil {
		return nil
	}
	chart := &excelize.Chart{
		Type:      map[string]excelize.ChartType{project.BarChart: excelize.Col, project.LineChart: excelize.Line, project.PieChart: excelize.Pie}[s.table.Chart],
		Title:     excelize.ChartTitle{Paragraph: []excelize.RichTextRun{{Text: p.Title}}},
		Dimension: excelize.ChartDimension{Width: chartWidth, Height: chartHeight},
		Legend:    excelize.ChartLegend{Position: "bottom"}, VaryColors: new(s.table.Chart == project.PieChart), ShowBlanksAs: "gap",
		XAxis: excelize.ChartAxis{Font: excelize.Font{Color: faint}},
		YAxis: excelize.ChartAxis{Font: excelize.Font{Color: faint}, MajorGridLines: true, NumFmt: excelize.ChartNumFmt{CustomNumFmt: p.Format.code()}},
	}
	if len(p.Series) == 1 && s.table.Chart != project.PieChart {
		chart.Legend.Position = "none"
	}
	for i := range p.Series {
		categories, values := s.plotColumn(), s.plotColumn()+1+i
		if p.Columns != nil {
			categories, values = s.table.columnsOf(Period, Group)[0]+1, p.Columns[i]+1
		}
		last := headingRow + len(p.Categories)
		chart.Series = append(chart.Series, excelize.ChartSeries{
			Name: s.reference(cellName(values, headingRow, true)), Categories: s.columnRange(categories, headingRow+1, last), Values: s.columnRange(values, headingRow+1, last),
		})
	}
	// A chart stands under a table that is short and wide, and beside any other. Its own points are not printed.
	columns, rows := len(s.table.Columns), headingRow+len(s.table.Rows)+1
	place, corner := cellName(columns+2, headingRow+1), cellName(s.plotColumn()-1, max(rows, headingRow+chartRows), true)
	if columns > narrowColumns && len(s.table.Rows) <= chartRows {
		place, corner = cellName(1, rows+1), cellName(max(columns, chartColumns-2), rows+chartRows, true)
	}
	return errors.Join(s.AddChart(s.name, place, chart), s.SetDefinedName(&excelize.DefinedName{Name: "_xlnm.Print_Area", Scope: s.name, RefersTo: s.reference("$A$1:" + corner)}))
}

func widthOf(cell string) int { return text.StringWidthWithoutEscSequences(cell) }

// setWidths gives the width of the columns that the lines above the table may span, and their number.
func (s *sheet) setWidths() (width, columns int, err error) {
	for i, c := range s.table.Columns {
		own := min(widthOf(c.Heading), headingWidth)
		for _, r := range s.table.Rows {
			own = max(own, widthOf(c.Format.Spell(r.Cells[i])))
		}
		own = min(max(own+3, plainWidth), 60)
		width, err = width+own, cmp.Or(err, s.stream.SetColWidth(i+1, i+1, float64(own)))
	}
	if s.plot != nil {
		err = cmp.Or(err, s.stream.SetColWidth(s.plotColumn(), s.plotColumn()+len(s.plot.Series), headingWidth))
	}
	spare := max(0, leastWidth-width+plainWidth-1) / plainWidth
	return width + spare*plainWidth, len(s.table.Columns) + spare, err
}

func (s *sheet) writeHead() error {
	width, columns, err := s.setWidths()
	if err != nil {
		return err
	}
	panes := &excelize.Panes{Freeze: true, YSplit: headingRow, TopLeftCell: cellName(1, headingRow+1), ActivePane: "bottomLeft"}
	if labels := s.table.columnsOf(Period, Group); len(labels) > 0 && labels[0] == 0 {
		panes.XSplit, panes.TopLeftCell, panes.ActivePane = 1, cellName(2, headingRow+1), "bottomRight"
	}
	if err := s.stream.SetPanes(panes); err != nil {
		return err
	}
	d, status := s.document, noteCell
	if len(d.Marks) > 0 {
		status = warningCell
	}
	for i, line := range []struct {
		text   string
		kind   cellKind
		height int
	}{
		{d.Heading(), titleCell, 2 * lineHeight},
		{s.table.Title + " · " + cmp.Or(s.table.Period, d.Period), noteCell, lineHeight},
		{d.Status, status, min(tallestRow, 4+lineHeight*(1+widthOf(d.Status)/width))},
	} {
		cell, err := s.cell(export.Text(line.text), Format{}, line.kind)
		if err == nil {
			err = errors.Join(s.stream.SetRow(cellName(1, i+1), []any{cell}, excelize.RowOpts{Height: float64(line.height)}), s.stream.MergeCell(cellName(1, i+1), cellName(max(2, columns), i+1)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeRows writes the headings too, as the row before the first.
func (s *sheet) writeRows() (err error) {
	t := s.table
	var cells []any
	add := func(v export.Value, f Format, kind cellKind) {
		cell, failure := s.cell(v, f, kind)
		cells, err = append(cells, cell), cmp.Or(err, failure)
	}
	for n := -1; n < len(t.Rows) && err == nil; n++ {
		cells = cells[:0]
		for i, c := range t.Columns {
			switch {
			case n < 0:
				add(export.Text(c.Heading), Format{}, headingCell)
			case t.Rows[n].Total:
				add(t.Rows[n].Cells[i], c.Format, totalCell)
			default:
				add(t.Rows[n].Cells[i], c.Format, bodyCell)
			}
		}
		if p := s.plot; p != nil && p.Columns == nil && n < len(p.Categories) {
			cells = append(cells, make([]any, s.plotColumn()-1-len(cells))...)
			for _, v := range p.row(n) {
				add(v, p.Format, bodyCell)
			}
		}
		var row excelize.RowOpts
		if n < 0 {
			row.Height = t.headingHeight()
		}
		err = cmp.Or(err, s.stream.SetRow(cellName(1, headingRow+1+n), cells, row))
	}
	if t.Note != "" && err == nil {
		err = s.stream.SetRow(cellName(1, headingRow+1+len(t.Rows)), []any{t.Note})
	}
	return err
}

func (t *Table) headingHeight() float64 {
	lines := 1
	for _, c := range t.Columns {
		lines = max(lines, 1+widthOf(c.Heading)/headingWidth)
	}
	return float64(min(tallestRow, 6+lineHeight*lines))
}

// row is a category with its points or, for -1, the names of the series.
func (p *Plot) row(n int) []export.Value {
	row := make([]export.Value, 1+len(p.Series))
	for i, series := range p.Series {
		if row[1+i] = export.Text(series.Name); n >= 0 {
			row[0], row[1+i] = export.Text(p.Categories[n]), series.Points[n]
		}
	}
	return row
}
