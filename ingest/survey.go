package ingest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// errSurveyed ends the reading of a file once its names are known.
var errSurveyed = message.Error("profile.surveyed")

// survey is what is learnt of a file when no feed gives names to look for.
type survey struct {
	format    string
	separator string
	records   string
	// padded is set when the first rows have runs of spaces, as fixed widths give.
	padded bool
	// headerless is set when the first row looks like data. The names are then made up.
	headerless bool
	madeUp     *header
	// names are what `from` must say to get each column, and labels what the file calls them.
	names, labels []string
}

func (v *survey) take(h *header) error {
	if h.named() > project.MaxColumns {
		return tooManyColumns(h.named())
	}
	// Of a workbook's sheets the widest is taken, since notes are narrow.
	if h.named() <= len(v.names) {
		return errSurveyed
	}
	v.names, v.labels, v.headerless = nil, nil, h == v.madeUp
	for i, label := range h.names[:h.named()] {
		name := fmt.Sprint("#", i+1)
		for _, spelling := range []string{h.full[i], label} {
			if at, err := h.take(spelling); err == nil && at == i {
				name = spelling
			}
		}
		if name == h.full[i] {
			label = name
		}
		v.names, v.labels = append(v.names, name), append(v.labels, label)
	}
	return errSurveyed
}

// delimited picks the separator that gives the most rows one width, and then their header.
func (v *survey) delimited(text []byte, syntaxes []syntax) *header {
	var best [][]string
	var bestRows, bestWidth int
	for _, syntax := range syntaxes {
		rows, byWidth := firstRows(text, syntax), map[int]int{}
		if best == nil {
			best, v.separator = rows, syntax.separator
		}
		for _, row := range rows {
			width := len(row)
			if byWidth[width]++; width > 1 && (byWidth[width] > bestRows || byWidth[width] == bestRows && width > bestWidth) {
				best, bestRows, bestWidth, v.separator = rows, byWidth[width], width, syntax.separator
			}
		}
	}
	v.padded = len(best) > 1 && !slices.ContainsFunc(best, func(row []string) bool { return !strings.Contains(row[0], "  ") })
	candidates := make([]*header, len(best))
	for i, row := range best {
		candidates[i] = newHeader(nil, row)
	}
	return v.likeliest(candidates)
}

// likeliest takes the first row that is as wide as the later ones, and mostly filled: titles are narrower.
func (v *survey) likeliest(rows []*header) *header {
	if len(rows) == 0 {
		return newHeader(nil, nil)
	}
	var widths []int
	table := withoutNotes(rows)
	for _, row := range table[len(table)/2:] {
		widths = append(widths, row.named())
	}
	slices.Sort(widths)
	first := rows[max(0, slices.IndexFunc(rows, func(h *header) bool {
		filled := len(slices.DeleteFunc(slices.Clone(h.names), func(name string) bool { return name == "" }))
		return h.named() >= widths[(len(widths)-1)/2] && 2*filled > h.named()
	}))]
	if first != rows[0] || !looksLikeData(first.names) {
		return first
	}
	names := make([]string, max(len(first.names), widths[len(widths)/2]))
	for i := range names {
		names[i] = fmt.Sprint("column", i+1)
	}
	v.madeUp = newHeader(nil, names)
	return v.madeUp
}

// withoutNotes leaves out the rows of one cell around a table, which outnumber those of a short statement.
// Two wide rows in a run make a table: in a single column, a value may have a separator by chance.
func withoutNotes(rows []*header) []*header {
	const wide = 3
	for i := range len(rows) - 1 {
		if min(rows[i].named(), rows[i+1].named()) >= wide {
			return slices.DeleteFunc(slices.Clone(rows), func(h *header) bool { return h.named() <= 1 })
		}
	}
	return rows
}

// looksLikeData tells whether a row has dates or numbers, other than a run of years or days that head columns.
func looksLikeData(cells []string) bool {
	var numbers []float64
	for _, cell := range cells {
		if cell == "" {
			continue
		}
		if number, err := strconv.ParseFloat(cell, 64); err == nil && cell[len(cell)-1]-'0' <= 9 {
			numbers = append(numbers, number)
		} else if coltype.LooksLikeDate([]byte(cell)) {
			return true
		}
	}
	for i, number := range numbers {
		if number != numbers[0]+float64(i) {
			return true
		}
	}
	return len(numbers) == 1
}
