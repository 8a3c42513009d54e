package ingest

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// maxTitleRows is how far down a file its header may be.
const maxTitleRows = 100

// header is a row that may name the columns.
type header struct {
	names []string
	// full has each name after those of the merged cells above it.
	full []string
	// cells finds names and full names once they are folded.
	cells map[string][]int
	used  []bool
	// commaAmbiguous is set where "1,234" may as well mean 1.234.
	commaAmbiguous bool

	// found counts the wanted names that it has, and missing lists the needed ones that it lacks.
	found   int
	missing []string
}

func newHeader(wanted []want, names []string) *header { return groupedHeader(wanted, names, names) }

func groupedHeader(wanted []want, names, full []string) *header {
	h := &header{names: names, full: full, cells: map[string][]int{}, used: make([]bool, len(names))}
	for i, name := range names {
		for _, spelling := range slices.Compact([]string{name, full[i]}) {
			if spelling != "" {
				folded := foldName(spelling)
				h.cells[folded] = append(h.cells[folded], i)
			}
		}
	}
	for _, w := range wanted {
		if h.cells[w.folded] != nil || h.position(w.name) >= 0 || w.pattern != nil && len(h.matches(w)) > 0 {
			h.found++
		} else if !w.optional {
			h.missing = append(h.missing, w.name)
		}
	}
	return h
}

func namesIn(cells [][]byte) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = string(trim(cell))
	}
	return names
}

// givenHeader is the header of a file that has none.
func (s *source) givenHeader() (*header, error) {
	if names := s.settings.Header.Names; names != nil {
		return newHeader(s.wanted, names), nil
	}
	if at := slices.IndexFunc(s.wanted, func(w want) bool { return strings.HasPrefix(w.name, "#") }); at >= 0 {
		return nil, message.Error("file.header_false_needs_list", "column", s.wanted[at].name)
	}
	return newHeader(s.wanted, namesOf(s.wanted)), nil
}

// position reads a name such as "#3", which stands for the third cell, or gives -1.
func (h *header) position(name string) int {
	if digits, ok := strings.CutPrefix(name, "#"); ok {
		if n, err := strconv.Atoi(digits); err == nil && n >= 1 && n <= h.named() {
			return n - 1
		}
	}
	return -1
}

// match is a cell whose name fits a pattern, and the part of the name that the wildcards span.
type match struct {
	cell  int
	label string
}

func (h *header) matches(w want) (all []match) {
	for i, name := range h.names {
		parts := w.pattern.FindStringSubmatch(tidyName(h.full[i]))
		if parts == nil {
			parts = w.pattern.FindStringSubmatch(tidyName(name))
		}
		if parts != nil && name != "" {
			all = append(all, match{i, parts[1]})
		}
	}
	return all
}

func (h *header) complete() bool { return h.found > 0 && len(h.missing) == 0 }

// named is the number of cells up to the last that has a name.
func (h *header) named() int {
	n := len(h.names)
	for n > 0 && h.names[n-1] == "" {
		n--
	}
	return n
}

// needed is the number of cells up to the last that a source may not lack.
func (h *header) needed(wanted []want) int {
	n := h.named()
	for n > 1 && slices.ContainsFunc(wanted, func(w want) bool { return w.optional && w.folded == foldName(h.names[n-1]) }) {
		n--
	}
	return n
}

// isNoRecord tells whether a row is this header once more, or a rule of dashes, as reports print on each page.
func (h *header) isNoRecord(cells [][]byte) bool {
	if len(cells) == 0 {
		return false
	}
	first := trim(cells[0])
	if len(first) == 0 || first[0] == '-' || first[0] == '=' || first[0] == '+' {
		if isRule(cells) {
			return true
		}
	}
	// In a single column, a value may well be the column's name.
	if len(h.names) < 2 || string(first) != h.names[0] || h.named() < 2 || len(cells) < h.named() {
		return false
	}
	return slices.Equal(namesIn(cells[:h.named()]), h.names[:h.named()]) && blank(cells[h.named():])
}

func isRule(cells [][]byte) (long bool) {
	for _, cell := range cells {
		if len(bytes.Trim(cell, "-=+| \t")) > 0 {
			return false
		}
		long = long || bytes.Contains(cell, []byte("---")) || bytes.Contains(cell, []byte("==="))
	}
	return long
}

// better tells whether h is likelier than other to be the header.
func (h *header) better(other *header) bool {
	return other == nil || h.found > other.found || h.found == other.found && h.named() > other.named()
}

func (h *header) check() error {
	switch {
	case h.named() > project.MaxColumns:
		return tooManyColumns(h.named())
	case h.found == 0 && len(h.missing) == 0:
		return message.Error("file.header_not_found")
	case h.found == 0:
		// The row is not quoted: it may be data, with values that are masked.
		return message.Error("file.header_names_none", "column", h.missing[0])
	case len(h.missing) > 0:
		return lacking("file.header_lacks", h.missing, h.full)
	}
	return nil
}

func tooManyColumns(count int) error {
	return message.Error("file.too_many_columns", "columns", count, "limit", project.MaxColumns)
}

func lacking(subject message.Code, missing, present []string) error {
	nearest, near := project.Nearest(missing[0], present)
	if !near {
		return message.Error("file.columns_missing", "subject", message.New(subject), "columns", quoteAll(missing))
	}
	return message.Error("file.columns_misnamed", "subject", message.New(subject), "columns", quoteAll(missing),
		"nearest", quoteAll([]string{nearest}))
}

// take gives a name's cell, or -1, and marks it used. Among names that differ in case alone, the exact one wins.
func (h *header) take(name string) (int, error) {
	cells := h.cells[foldName(name)]
	if at := h.position(name); cells == nil && at >= 0 {
		cells = []int{at}
	}
	if cells == nil {
		return -1, nil
	}
	if exact := slices.DeleteFunc(slices.Clone(cells), func(at int) bool { return h.full[at] != name }); len(exact) == 1 {
		cells = exact
	}
	if first := cells[0]; len(cells) > 1 && h.full[first] != h.full[cells[1]] {
		return 0, message.Error("file.header_ambiguous", "column", name, "first", h.full[first], "second", h.full[cells[1]])
	} else if len(cells) > 1 {
		return 0, message.Error("file.header_repeated", "column", name, "position", first+1)
	}
	h.used[cells[0]] = true
	return cells[0], nil
}

func (h *header) unused() (names []string) {
	for i, name := range h.names {
		if name != "" && !h.used[i] {
			names = append(names, h.full[i])
		}
	}
	return names
}
