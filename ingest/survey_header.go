package ingest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// verdict is what the first row of a table is taken for.
type verdict int

const (
	// inDoubt is read as data, since a header among the rows is seen and a lost row is not.
	inDoubt verdict = iota
	isHeader
	isData
)

var (
	digitRun   = regexp.MustCompile(`\d+`)
	identifier = regexp.MustCompile(`^[a-z][a-z_]*$|^\w+_\w+$`)
	ruleLine   = regexp.MustCompile(`^[-=_+| ]*$`)
)

func onlyDashes(row []string) bool { return ruleLine.MatchString(strings.Join(row, "")) }

// judgeFirstRow compares each cell of a row with those below it.
func judgeFirstRow(first []string, below [][]string) verdict {
	// Wording is a weaker sign of a header than words above numbers are.
	var header, data, wording, cells int
	numbering := headsByNumber(first, below)
	for i, cell := range first {
		values := columnOf(below, i)
		own, usual := lookOf(cell), usualLook(values)
		sameForm := func(value string) bool {
			return digitRun.ReplaceAllString(value, "0") == digitRun.ReplaceAllString(cell, "0")
		}
		if own != looksEmpty {
			cells++
		}
		switch {
		case cell == `\N` || cell == "NULL":
			data++
		case own == looksEmpty:
		case own == looksNumber && numbering, own == looksDate && usual == looksNumber:
			header++
		case own >= looksNumber || slices.ContainsFunc(values, sameForm):
			data++
		case usual >= looksNumber && !slices.ContainsFunc(values[:min(len(values), 3)], func(v string) bool { return lookOf(v) == own }):
			header++
		case namesColumn(cell) && !slices.ContainsFunc(values, namesColumn):
			wording += 2
		case own == looksWords && usual == looksCode && len(values) > 0 && hasOneForm(values):
			header++
		case identifier.MatchString(cell) && len(values) > 0 && !slices.ContainsFunc(values, identifier.MatchString):
			wording++
		}
	}
	switch {
	case header > 0 && header+wording/2 > data, data == 0 && wording >= max(2, cells):
		return isHeader
	case data > header+wording/2:
		return isData
	}
	return inDoubt
}

// hasOneForm tells codes such as A001 and B017 from free text that happens to have digits.
func hasOneForm(values []string) bool {
	return !slices.ContainsFunc(values, func(v string) bool { return lookOf(v) == looksWords || strings.Contains(v, " ") })
}

// headsByNumber tells whether a row's numbers are years or days that head columns, as the next row's are not.
func headsByNumber(first []string, below [][]string) bool {
	numbering := func(row []string) bool {
		var numbers []int
		for _, cell := range row {
			if n, err := strconv.Atoi(cell); err == nil {
				numbers = append(numbers, n)
			} else if lookOf(cell) >= looksNumber {
				return false
			}
		}
		const fewestYears, fewestDays = 2, 7
		if len(numbers) < fewestYears {
			return false
		}
		years, step := numbers[0] >= 1900 && numbers[0] <= 2100, numbers[1]-numbers[0]
		for i, n := range numbers {
			if n != numbers[0]+i*step {
				return false
			}
		}
		return years && step != 0 && max(step, -step) <= 10 || step == 1 && len(numbers) >= fewestDays
	}
	return numbering(first) && !slices.ContainsFunc(below, numbering)
}
