package ingest

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/decant-etl/decant/internal/project"
)

// layout ties a feed's columns to the cells of an input's records.
type layout struct {
	// cells has, for each column, the cells that are joined to make it. A column that the input lacks has none.
	cells [][]int
	// commaAmbiguous is set where "1,234" may as well mean 1.234.
	commaAmbiguous bool
}

// declaredLayout is for records that have one cell for each declared column.
func declaredLayout(feed *project.Feed) *layout {
	l := &layout{cells: make([][]int, len(feed.Columns))}
	for i := range l.cells {
		l.cells[i] = []int{i}
	}
	return l
}

// foldName makes names equal that differ in case, width or spacing.
func foldName(name string) string {
	words := strings.FieldsFunc(norm.NFKC.String(name), invisible)
	return cases.Fold().String(strings.Join(words, " "))
}

// header is a row that may name the columns.
type header struct {
	names  []string
	folded []string
	// found counts the declared source names that it has, and missing lists the needed ones that it lacks.
	found   int
	missing []string
}

func newHeader(feed *project.Feed, cells [][]byte) *header {
	h := &header{}
	has := map[string]bool{}
	for _, cell := range cells {
		name := string(trim(cell))
		h.names, h.folded = append(h.names, name), append(h.folded, foldName(name))
		has[h.folded[len(h.folded)-1]] = true
	}
	for _, column := range feed.Columns {
		for _, from := range column.From {
			if has[foldName(from)] {
				h.found++
			} else if !column.MayBeAbsent() && !slices.Contains(h.missing, from) {
				h.missing = append(h.missing, from)
			}
		}
	}
	return h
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

// better tells whether h is likelier than other to be the header.
func (h *header) better(other *header) bool {
	return other == nil || h.found > other.found || h.found == other.found && h.named() > other.named()
}

// layOut fails on a header that lacks a needed column or has it twice, and notes the columns that are left out.
func (s *source) layOut(h *header) (*layout, error) {
	feed := s.reading.feed
	switch {
	case len(h.names) > project.MaxColumns:
		return nil, fmt.Errorf("the header has %d columns, and the limit is %d", len(h.names), project.MaxColumns)
	case h.found == 0:
		// The row is not quoted: it may be data, with values that are masked.
		return nil, fmt.Errorf("no header row names any of the feed's columns, such as %q; check `from` and `encoding`", feed.Columns[0].From[0])
	case len(h.missing) > 0:
		return nil, fmt.Errorf("the header lacks %s (the nearest to the first is %q); mend `from`, or give the column a `default` or `optional: true`",
			quoteAll(h.missing), project.Nearest(h.missing[0], h.names))
	}
	l := &layout{cells: make([][]int, len(feed.Columns))}
	unused := slices.Clone(h.names)
	for i, column := range feed.Columns {
		for _, from := range column.From {
			at, err := h.find(from)
			if err != nil {
				return nil, err
			}
			if at >= 0 {
				l.cells[i], unused[at] = append(l.cells[i], at), ""
			}
		}
	}
	if unused = slices.DeleteFunc(unused, func(name string) bool { return name == "" }); len(unused) > 0 {
		s.notice("columns that are not declared were left out: " + quoteAll(unused))
	}
	return l, nil
}

// find gives a name's cell, or -1. Among names that differ in case alone, the exact one wins.
func (h *header) find(name string) (int, error) {
	only := func(names []string, name string) (int, bool) {
		at := slices.Index(names, name)
		return at, at < 0 || !slices.Contains(names[at+1:], name)
	}
	if at, unique := only(h.folded, foldName(name)); unique {
		return at, nil
	}
	if at, unique := only(h.names, name); unique && at >= 0 {
		return at, nil
	}
	return 0, fmt.Errorf("the header has two columns named %q; rename one", name)
}

func quoteAll(names []string) string {
	const most = 12
	quoted := make([]string, min(len(names), most))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.60q", names[i])
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
