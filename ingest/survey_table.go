package ingest

import (
	"fmt"
	"slices"
	"strings"
)

// table is how the first rows of a file or a sheet are laid out.
type table struct {
	// headerless is set unless the first row is taken for a header. The names are then made up.
	headerless, doubted bool
	// start is the line of the header or of the first row, and titled tells that only titles are above it.
	start  int
	titled bool
	looks  looks
	// recordTypes is set where the first field tells the header record, the details and the trailer apart.
	recordTypes bool
}

// likeliest gives the header of the table that some rows start with. lines has their numbers.
func (v *survey) likeliest(rows []*header, lines []int) *header {
	if len(rows) == 0 {
		return newHeader(nil, nil)
	}
	body := withoutNotes(rows)
	first := firstOfTable(body)
	at := slices.Index(rows, first)
	var below [][]string
	for _, row := range body[slices.Index(body, first)+1:] {
		below = append(below, row.names)
	}
	below = slices.DeleteFunc(below, func(row []string) bool { return slices.Equal(row, first.names) || onlyDashes(row) })
	if end := slices.IndexFunc(below, headsSummary); end > 0 {
		below = below[:end]
	}
	found := judgeFirstRow(first.names, below)
	if known := v.header; known != nil && !*known {
		found = isData
	} else if known != nil || !slices.Equal(first.names, first.full) {
		found = isHeader
	}
	if found == isHeader {
		v.next = table{start: lines[at], looks: looksOf(below)}
		return first
	}
	data := append(below, first.names)
	v.next = table{headerless: true, doubted: found == inDoubt, start: lines[at], looks: looksOf(data)}
	v.next.recordTypes = opensRecordTypes(rows)
	v.next.titled = v.next.recordTypes || at > 0 && !slices.ContainsFunc(rows[:at], func(h *header) bool { return !v.next.looks.title(h.names) })
	names := make([]string, widthOf(data, v.next.looks, v.split == nil))
	for i := range names {
		names[i] = madeUpName(i)
	}
	return newHeader(nil, names)
}

func madeUpName(index int) string { return fmt.Sprint("column", index+1) }

// title tells whether a row above the first whole one cannot be a row that lacks its last fields.
func (all looks) title(row []string) bool {
	like, unlike := all.compare(row)
	return like == 0 && unlike > 0 && (filled(row) == 1 || len(row) < len(all)) ||
		isHeaderRecord(row, len(all))
}

// isHeaderRecord tells whether a row is the one that opens an unload with its date or its count.
func isHeaderRecord(row []string, width int) bool {
	return len(row) > 0 && len(row) < width && slices.Contains([]string{"H", "HDR", "HEADER"}, row[0])
}

var detailTypes = []string{"D", "DTL", "DETAIL"}

// opensRecordTypes tells whether an unload has a header record, and then details that say so in their first field.
func opensRecordTypes(rows []*header) bool {
	const sample = 3
	if len(rows) < sample || !isHeaderRecord(rows[0].names, len(rows[0].names)+1) {
		return false
	}
	return !slices.ContainsFunc(rows[1:max(2, len(rows)-1)], func(h *header) bool {
		return len(h.names) == 0 || !slices.Contains(detailTypes, h.names[0])
	})
}

func filled(row []string) int {
	return len(slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return cell == "" }))
}

// firstOfTable takes the first row that is as wide as the later ones, and mostly filled: titles are narrower.
func firstOfTable(rows []*header) *header {
	var widths []int
	for _, row := range rows[len(rows)/2:] {
		widths = append(widths, row.named())
	}
	slices.Sort(widths)
	return rows[max(0, slices.IndexFunc(rows, func(h *header) bool {
		return h.named() >= widths[(len(widths)-1)/2] && 2*filled(h.names) > h.named()
	}))]
}

// widthOf gives the number of fields of rows without a header: that of most rows, or that of
// the widest where the others have left off their empty ends, as a sheet's always do.
func widthOf(rows [][]string, usual looks, sheet bool) int {
	counts, most, widest, ragged := map[int]int{}, 0, 0, true
	for _, row := range rows {
		if counts[len(row)]++; counts[len(row)] > counts[most] || counts[len(row)] == counts[most] && len(row) > most {
			most = len(row)
		}
		_, unlike := usual.compare(row)
		widest, ragged = max(widest, len(row)), ragged && unlike == 0 && row[len(row)-1] != ""
	}
	if sheet || ragged && (counts[widest] > 1 || len(counts) > 2) {
		return widest
	}
	return most
}

// withoutNotes leaves out the rows of one cell around a table, which outnumber those of a short statement.
// Two wide rows in a run make a table, and so does one among comments: in a single column, a value may have a separator by chance.
func withoutNotes(rows []*header) []*header {
	const wide = 3
	if len(rows) > 1 && (isHeaderRecord(rows[0].names, len(rows[1].names)) || opensRecordTypes(rows)) {
		rows = rows[1:]
	}
	comment := func(h *header) bool { return h.named() == 1 && strings.HasPrefix(h.names[0], "#") }
	if rest := slices.DeleteFunc(slices.Clone(rows), comment); len(rest) > 0 && rest[0].named() > 1 {
		rows = rest
	}
	for i := range len(rows) - 1 {
		if min(rows[i].named(), rows[i+1].named()) >= wide {
			return slices.DeleteFunc(slices.Clone(rows), func(h *header) bool { return h.named() <= 1 })
		}
	}
	return rows
}
