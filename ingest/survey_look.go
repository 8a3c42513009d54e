package ingest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// look is what a cell seems to be, before any column has a type.
type look int

const (
	looksEmpty look = iota
	looksWords
	// looksCode has digits among other signs, as A001 or 10:30 has.
	looksCode
	looksNumber
	looksDate
)

var numberLike = regexp.MustCompile(`^[-+(]?[¥￥$€£]?[-+]?(\d[\d,. ']*|\.\d+)([eE][-+]?\d+)?[-)%元]?$`)

// unwrapped is a cell without the marks that keep a spreadsheet from changing it.
func unwrapped(cell string) string {
	if inner, ok := strings.CutPrefix(cell, wrapStart); ok {
		return strings.TrimSuffix(inner, wrapEnd)
	}
	return strings.TrimPrefix(cell, backquote)
}

func lookOf(cell string) look {
	switch cell = unwrapped(cell); {
	case cell == "" || slices.Contains(nullWords, cell):
		return looksEmpty
	case !strings.ContainsAny(cell, "0123456789"):
		return looksWords
	case strings.Trim(cell, "0123456789") != "" && strings.Count(cell, ".") != 1 && coltype.LooksLikeDate([]byte(cell)):
		return looksDate
	case numberLike.MatchString(cell):
		return looksNumber
	case coltype.LooksLikeDate([]byte(cell)):
		return looksDate
	}
	return looksCode
}

// columnOf gives the cells at one place of some rows, without the empty ones.
func columnOf(rows [][]string, at int) (cells []string) {
	for _, row := range rows {
		if at < len(row) && lookOf(row[at]) != looksEmpty {
			cells = append(cells, row[at])
		}
	}
	return cells
}

// usualLook is the look of most of the cells, or else that of words.
func usualLook(cells []string) look {
	if len(cells) == 0 {
		return looksEmpty
	}
	counts := map[look]int{}
	for _, cell := range cells {
		l := lookOf(cell)
		if counts[l]++; 2*counts[l] > len(cells) {
			return l
		}
	}
	if 2*counts[looksWords] < len(cells) {
		return looksCode
	}
	return looksWords
}

// looks has the usual look of each column.
type looks []look

func looksOf(rows [][]string) (all looks) {
	for _, row := range rows {
		for len(all) < len(row) {
			all = append(all, usualLook(columnOf(rows, len(all))))
		}
	}
	return all
}

// compare counts the cells of a row that have digits as their columns do, and those that cannot be of their columns.
func (all looks) compare(row []string) (like, unlike int) {
	for i, cell := range row[:min(len(row), len(all))] {
		switch l := lookOf(cell); {
		case l == looksEmpty || all[i] <= looksWords:
		case l == all[i] || all[i] == looksCode && l != looksWords:
			like++
		default:
			unlike++
		}
	}
	return like, unlike
}
