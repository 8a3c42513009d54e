package console

import (
	"encoding/base64"
	"html/template"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/go-analyze/charts"
	"github.com/jedib0t/go-pretty/v6/text"
)

// palette has the colours of the series. The stylesheet repeats them for the legend, as .series-0 and on.
var palette = []string{"#1f5fbf", "#d9822b", "#1a9988", "#c2405a", "#7a5bc7", "#8a97a8", "#8a9a2b", "#3fb0dd"}

// missing stands for a value that a series lacks.
var missing = charts.GetNullValue()

type chartKind int

const (
	lines chartKind = iota
	stacks
	bars
	columns
	pie
)

// plot is some series over the same labels.
type plot struct {
	kind          chartKind
	labels, names []string
	values        [][]float64
}

// chart is a plot drawn for a wide and for a narrow screen. As an image, it can hold no script and needs no inline style of the page's.
type chart struct {
	Title  string
	Legend []string
	Wide   template.URL
	Narrow template.Srcset
}

func (p plot) draw(title string, width int) (*chart, error) {
	wide, err := p.image(width, 280)
	if err != nil {
		return nil, err
	}
	narrow, err := p.image(360, 230)
	return &chart{title, p.names, template.URL(wide), template.Srcset(narrow)}, err
}

// image is a data URL.
func (p plot) image(width, height int) (string, error) {
	colours := make([]charts.Color, len(palette))
	for i, hex := range palette {
		colours[i] = charts.ColorFromHex(hex)
	}
	theme := charts.MakeTheme(charts.ThemeOption{
		AxisStrokeColor: charts.ColorFromHex("#c5cdd8"), AxisSplitLineColor: charts.ColorFromHex("#e8ecf1"),
		BackgroundColor: charts.ColorWhite, TextColor: charts.ColorFromHex("#566275"), SeriesColors: colours,
	})
	font, padding := charts.NewFontStyleWithSize(9), charts.NewBox(4, 10, 16, 4)
	categories := charts.CategoryAxisOption{Labels: p.labels, LabelFontStyle: font}
	values := []charts.ValueAxisOption{{LabelFontStyle: font, PreferNiceIntervals: new(true), ValueFormatter: axisNumber}}
	if p.kind != lines && slices.Min(slices.Concat(p.values...)) >= 0 {
		values[0].Min = new(0.0)
	}
	if p.kind == bars {
		categories.Labels = withRoom(p.labels)
		height = 50 + len(p.labels)*(14+18*len(p.values))
	} else if room := width / 110; len(p.labels) > room {
		categories.LabelCount = room
	}
	if p.kind == lines && len(p.labels) > 1 {
		categories.BoundaryGap, categories.LabelCount = new(false), evenCount(len(p.labels), width/105)
	}
	painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: width, Height: height, Theme: theme})
	var err error
	switch p.kind {
	case pie:
		option := charts.NewPieChartOptionWithData(slices.Concat(p.values...))
		option.Theme, option.Padding = theme, padding
		err = painter.PieChart(option)
	case lines:
		option := charts.NewLineChartOptionWithData(p.values)
		option.Theme, option.Padding, option.XAxis, option.YAxis, option.LineStrokeWidth = theme, padding, categories, values, 2
		option.Symbol = charts.Symbol{Shape: charts.SymbolDot}
		if len(p.labels) > 40 {
			option.Symbol.Shape = charts.SymbolNone
		}
		err = painter.LineChart(option)
	default:
		option := charts.NewBarChartOptionWithData(p.values)
		option.Theme, option.Padding, option.CategoryAxis, option.ValueAxis = theme, padding, categories, values
		option.Horizontal, option.StackSeries = p.kind == bars, new(p.kind == stacks)
		err = painter.BarChart(option)
	}
	if err != nil {
		return "", err
	}
	svg, err := painter.Bytes()
	return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg), err
}

// withRoom pads labels for their wide letters, which the library's font lacks and takes for less than half as wide as they are.
func withRoom(labels []string) (padded []string) {
	for _, label := range labels {
		wide := max(0, text.StringWidthWithoutEscSequences(label)-utf8.RuneCountInString(label))
		padded = append(padded, label+strings.Repeat(" ", (5*wide+1)/2))
	}
	return padded
}

// evenCount is how many of some labels to show, at most room, so that they stand evenly apart if they can.
func evenCount(labels, room int) int {
	for shown := min(labels, room); shown > room/2 && shown > 1; shown-- {
		if (labels-1)%(shown-1) == 0 {
			return shown
		}
	}
	return min(labels, room, 5)
}

func axisNumber(value float64) string {
	return humanize.Commaf(math.Round(value*1e6) / 1e6)
}
