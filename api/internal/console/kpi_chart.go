package console

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
)

// A chart has so many bars, and so many periods, at most. It keeps the largest and the latest.
const (
	maxBars    = 15
	maxPeriods = 1000
)

func plotted(value export.Value) float64 {
	number, err := strconv.ParseFloat(value.Text, 64)
	if err != nil || value.Kind != export.KindNumber {
		return missing
	}
	return number
}

// drawChart plots one measure: as lines over the periods, or as a bar for each group. With one series, what it is compared with stands beside it.
func (v *kpiView) drawChart(r *request, answer *export.Table) (err error) {
	name := r.query.Get("chart")
	if !slices.Contains(v.question.Measures, name) && len(v.question.Measures) > 0 {
		name = v.question.Measures[0]
	}
	for _, m := range v.Measures {
		if slices.Contains(v.question.Measures, m.Name) {
			v.Charted = append(v.Charted, choice{m.Name, m.Label, m.Name == name})
		}
	}
	measure, _ := v.measureOf(name)
	at, split := columnAt(answer, name), len(v.question.By) > 0 || v.question.Rollup != ""
	if at < 0 || measure == nil || !split && v.question.Grain == "" {
		return nil
	}
	rows := slices.DeleteFunc(slices.Clone(answer.Rows), func(row []export.Value) bool { return plotted(row[at]) == missing })
	if len(rows) == 0 {
		return nil
	}
	group := func(row []export.Value) string {
		var parts []string
		for i, column := range answer.Columns {
			if v.isDimension(column.Name) {
				parts = append(parts, cmp.Or(v.Labels.beside(column.Name, row[i].Text), r.t("(none)")))
			}
		}
		return strings.Join(parts, " · ")
	}
	columns, names := []int{at}, []string{measure.Label}
	for _, suffix := range []string{"yoy_base", "pop_base", "year_start_base"} {
		if base := columnAt(answer, name+"_"+suffix); base >= 0 {
			columns, names = append(columns, base), append(names, r.term(suffix))
		}
	}
	var p plot
	var cut bool
	if v.question.Grain == "" {
		p, cut = barsOf(rows, columns, names, group)
	} else if split {
		p, cut = linesOf(rows, v.question.Grain, func(row []export.Value) map[string]float64 { return map[string]float64{group(row): plotted(row[at])} })
	} else {
		p, cut = linesOf(rows, v.question.Grain, func(row []export.Value) map[string]float64 {
			points := map[string]float64{}
			for i, column := range columns {
				points[names[i]] = plotted(row[column])
			}
			return points
		})
	}
	title := measure.Label
	if cut {
		title = r.t("%v (the chart shows the largest or latest; the table has all)", title)
	}
	v.Chart, err = p.draw(title, 860)
	return err
}

func barsOf(rows [][]export.Value, columns []int, names []string, group func([]export.Value) string) (p plot, cut bool) {
	slices.SortStableFunc(rows, func(a, b []export.Value) int { return cmp.Compare(plotted(a[columns[0]]), plotted(b[columns[0]])) })
	p = plot{kind: bars, names: names, values: make([][]float64, len(columns))}
	for _, row := range rows[max(0, len(rows)-maxBars):] {
		p.labels = append(p.labels, shortened(group(row), 24))
		for i, column := range columns {
			p.values[i] = append(p.values[i], plotted(row[column]))
		}
	}
	return p, len(rows) > maxBars
}

// linesOf takes each row's points by the names of their series. A row's first value is its period.
func linesOf(rows [][]export.Value, grain string, pointsOf func([]export.Value) map[string]float64) (p plot, cut bool) {
	byPeriod, sizes := map[string]map[string]float64{}, map[string]float64{}
	for _, row := range rows {
		if byPeriod[row[0].Text] == nil {
			byPeriod[row[0].Text] = map[string]float64{}
		}
		for name, value := range pointsOf(row) {
			if value != missing {
				byPeriod[row[0].Text][name], sizes[name] = value, sizes[name]+math.Abs(value)
			}
		}
	}
	starts := slices.Sorted(maps.Keys(byPeriod))
	p.names = slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(cmp.Compare(sizes[b], sizes[a]), strings.Compare(a, b)) })
	p.names = p.names[:min(len(p.names), len(palette))]
	p.values = make([][]float64, len(p.names))
	for _, start := range starts[max(0, len(starts)-maxPeriods):] {
		p.labels = append(p.labels, periodName(start, grain))
		for i, name := range p.names {
			value, found := byPeriod[start][name]
			if !found {
				value = missing
			}
			p.values[i] = append(p.values[i], value)
		}
	}
	return p, len(sizes) > len(palette) || len(starts) > maxPeriods
}
