package ingest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/project"
)

// places has a rune for each place of each line. A character of several places has continued in all but its first.
type places [][]rune

const continued = -1

func placesOf(lines [][]byte, widths, encoding string) places {
	f := &fixedLines{Arrangement: &project.Arrangement{Widths: widths}}
	if !isUTF8(encoding) {
		f.encoder = encodingNamed(encoding).NewEncoder()
	}
	g := make(places, len(lines))
	for i, line := range lines {
		f.measure(line)
		for _, start := range f.starts[:len(f.starts)-1] {
			r := rune(continued)
			if start >= 0 {
				r, _ = utf8.DecodeRune(line[start:])
			}
			g[i] = append(g[i], r)
		}
	}
	return g
}

// usualLength is the length that most lines have, and how many they are.
func (g places) usualLength() (length, count int) {
	counts := map[int]int{}
	for _, line := range g {
		if counts[len(line)]++; counts[len(line)] > count {
			length, count = len(line), counts[len(line)]
		}
	}
	return length, count
}

func (g places) width() (width int) {
	for _, line := range g {
		width = max(width, len(line))
	}
	return width
}

// count tells how many lines have runes before and at a place that pass a test. Past its end a line has spaces.
func (g places) count(place int, test func(before, at rune) bool) (n int) {
	for _, line := range g {
		pair := [2]rune{' ', ' '}
		if place <= len(line) {
			copy(pair[:], line[place-1:])
		}
		if test(pair[0], pair[1]) {
			n++
		}
	}
	return n
}

func inNumber(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune("+-.,", r) }

// startsValues tells whether a field's values start at a place: after a gap in every line, where
// padding ends in most and one value fills its field, or where digits give way to Chinese text.
func (g places) startsValues(place int) bool {
	all := func(test func(before, at rune) bool) bool { return g.count(place, test) == len(g) }
	afterSpace := g.count(place, func(before, at rune) bool { return before == ' ' && at != ' ' })
	return afterSpace > 0 && all(func(before, _ rune) bool { return before == ' ' }) ||
		2*afterSpace >= len(g) && all(func(before, at rune) bool { return unicode.IsDigit(at) && !inNumber(before) }) ||
		all(func(before, at rune) bool {
			return unicode.IsDigit(before) && unicode.Is(unicode.Han, at) && !strings.ContainsRune("年月日时分秒元万亿", at)
		})
}

func (g places) cut(from, to int) (cells []string) {
	for _, line := range g {
		part := slices.Clone(line[min(from, len(line)):min(to, len(line))])
		cells = append(cells, string(slices.DeleteFunc(part, func(r rune) bool { return r == continued })))
	}
	return cells
}

var (
	clockCell = regexp.MustCompile(`^\d\d?:\d\d\S* *$`)
	// fullCell is a code or a date, whose field is as wide as its digits.
	fullCell = regexp.MustCompile(`^(0\d+|\d{6,}) *$`)
)

// bounds gives the places where the fields start, and the end of the last.
func (g places) bounds() []int {
	width := g.width()
	starts := []int{0}
	for place := 1; place < width && len(starts) < project.MaxColumns; place++ {
		if g.startsValues(place) && strings.TrimSpace(strings.Join(g.cut(starts[len(starts)-1], place), "")) != "" {
			starts = append(starts, place)
		}
	}
	starts = append(starts, width)
	bounds := []int{0}
	for i := 1; i < len(starts)-1; i++ {
		place, cells := starts[i], g.cut(starts[i], starts[i+1])
		gap := 0
		for gap < place && g.count(place-gap, func(before, _ rune) bool { return before == ' ' }) == len(g) {
			gap++
		}
		switch last := cells[len(cells)-1]; {
		case gap == 1 && clockCell.MatchString(last) && lookOf(strings.TrimSpace(g.cut(starts[i-1], place)[len(g)-1])) == looksDate:
			continue
		case gap == 1 && g.joinsWords(place, cells):
			continue
		case rightAligned(cells):
			place -= gap // a longer number grows to the left
		}
		bounds = append(bounds, place)
	}
	return append(bounds, width)
}

// joinsWords tells whether one space stands within a heading or some long names, rather than between fields.
func (g places) joinsWords(place int, after []string) bool {
	values := 0
	for i, line := range g {
		if strings.TrimSpace(after[i]) == "" {
			continue
		} else if values++; place < 2 || !unicode.IsLetter(line[place-2]) || !unicode.IsLetter(line[place]) {
			return false
		}
	}
	return 2*values <= len(g)
}

func rightAligned(cells []string) bool {
	var values []string
	ends := map[int]bool{}
	for _, cell := range cells {
		if value := strings.TrimSpace(cell); lookOf(value) == looksNumber {
			values, ends[len(strings.TrimRight(cell, " "))] = append(values, cell), true
		}
	}
	return 2*len(values) >= len(cells) && len(ends) == 1 && slices.ContainsFunc(values, func(v string) bool { return !fullCell.MatchString(v) })
}

// fixedTable is a guess at the fields of a fixed-width file.
type fixedTable struct {
	project.Arrangement
	// rows are the first lines in those fields, and lines their numbers.
	rows  [][]string
	lines []int
}

// guessFixed finds the fields where the lines line up. It gives nil if they do not.
func guessFixed(text []byte, encoding string) (best *fixedTable) {
	const enough, longest = 5000, 20_000
	var lines [][]byte
	var numbers []int
	for i, line := range bytes.SplitN(text, newline, enough+1) {
		if i < enough && len(line) > longest {
			return nil
		} else if i < enough && len(trim(line)) > 0 {
			lines, numbers = append(lines, line), append(numbers, i+1)
		}
	}
	bestEven := 0
	for _, widths := range []string{"", project.WidthsInBytes} {
		g := placesOf(lines, widths, encoding)
		usual, even := g.usualLength()
		// Lines differ in length where their trailing spaces were lost. Otherwise an odd one is a title or a trailer.
		body, ragged := g, even < len(g)
		if even > 1 && !slices.ContainsFunc(g[1:len(g)-1], func(line []rune) bool { return len(line) != usual }) && len(g) > 3 ||
			even > 1 && slices.ContainsFunc(g, func(line []rune) bool { return len(line) == usual && line[usual-1] == ' ' }) {
			body, ragged = slices.DeleteFunc(slices.Clone(g), func(line []rune) bool { return len(line) != usual }), false
		}
		bounds := body.bounds()
		if len(bounds) < 3 || best != nil && (even < bestEven || even == bestEven && len(bounds)-1 <= len(best.Fields)) {
			continue
		}
		best, bestEven = &fixedTable{Arrangement: project.Arrangement{Widths: widths, Ragged: ragged}}, even
		top := g[:min(len(g), maxTitleRows)]
		best.rows, best.lines = make([][]string, len(top)), numbers[:len(top)]
		for i, start := range bounds[:len(bounds)-1] {
			best.Fields = append(best.Fields, project.FixedField{Start: start + 1, Width: bounds[i+1] - start})
			for row, cell := range top.cut(start, bounds[i+1]) {
				best.rows[row] = append(best.rows[row], strings.TrimSpace(cell))
			}
		}
	}
	return best
}
