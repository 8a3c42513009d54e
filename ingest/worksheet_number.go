package ingest

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// numberUse is what the columns that read a cell make of a number in it.
type numberUse struct {
	// exact is set if every digit matters, as in an identifier.
	exact bool
	// afterPoint is the end of a date's format such as %Y.%m, whose last zeros a number does not keep.
	afterPoint string
}

var afterPoint = regexp.MustCompile(`%-?[a-zA-Z]\.((?:%-?[a-zA-Z])+)`)

// useOf looks at the columns that read any of some names.
func useOf(feed *project.Feed, names ...string) (use numberUse) {
	for _, column := range feed.Columns {
		for _, from := range column.From {
			if !slices.ContainsFunc(names, func(name string) bool { return SameName(name, from) }) {
				continue
			}
			use.exact = use.exact || column.Type.Textual() || column.Type.Exact()
			if end := afterPoint.FindStringSubmatch(column.Format); end != nil {
				use.afterPoint = end[1]
			}
		}
	}
	return use
}

// numberUses finds the use of each cell under a header, through an unpivot or a pivot too.
type numberUses struct {
	cells []numberUse
	// Under a pivot, the use of the cell at value goes by the cell at name.
	name, value int
	readings    map[string]numberUse
}

func (s *source) numberUsesUnder(h *header) *numberUses {
	u, feed := &numberUses{cells: make([]numberUse, len(h.names)), value: -1}, s.reading.feed
	melted := make([][]string, len(h.names))
	if unpivot := s.settings.Unpivot; unpivot != nil {
		for _, melt := range unpivot.Values {
			for _, from := range melt.From {
				w := patternWant(from)
				for _, at := range h.cells[w.folded] {
					melted[at] = append(melted[at], melt.Name)
				}
				if w.pattern != nil {
					for _, m := range h.matches(w) {
						melted[m.cell] = append(melted[m.cell], melt.Name)
					}
				}
			}
		}
	}
	for i, name := range h.names {
		if !h.used[i] {
			continue
		}
		if u.cells[i] = useOf(feed, name, h.full[i], fmt.Sprint("#", i+1)); u.cells[i] == (numberUse{}) && melted[i] != nil {
			u.cells[i] = useOf(feed, melted[i][0])
		}
	}
	if pivot := s.settings.Pivot; pivot != nil {
		u.name, _ = h.take(pivot.Name) // both were taken before
		u.value, _ = h.take(pivot.Value)
		u.readings = map[string]numberUse{}
		for _, w := range columnWants(feed) {
			u.readings[w.folded] = useOf(feed, w.name)
		}
	}
	return u
}

func (u *numberUses) at(cells [][]byte, i int) numberUse {
	if i == u.value && u.name < len(cells) {
		return u.readings[foldName(string(cells[u.name]))]
	}
	return u.cells[i]
}

// readNumber makes a numeric cell the text that its columns need, or says why it cannot be trusted.
func (r *sheetReader) readNumber(row *sheet.Row, i int) *message.Message {
	switch use, long := r.numbers.at(row.Cells, i), row.Kinds[i] == sheet.LongNumber; {
	case long && use.exact:
		return message.New("record.number_rounded", "column", sheet.ColumnName(i))
	case long:
		r.notice(message.Text("file.long_numbers", "column", r.header.full[i]))
	case use.afterPoint != "":
		var sure bool
		if row.Cells[i], sure = withLostZeros(row.Cells[i], use.afterPoint); !sure {
			return message.New("record.zero_lost", "column", sheet.ColumnName(i))
		}
		return nil
	}
	r.localNumber(row.Cells[i])
	return nil
}

// withLostZeros completes a date such as 3.202, for March 2020. It is not sure of one that reads both ways, as 2020.1 does.
func withLostZeros(number []byte, afterPoint string) (date []byte, sure bool) {
	_, fraction, _ := bytes.Cut(number, []byte("."))
	width := len(strftime.Format(afterPoint, time.Date(2024, time.November, 25, 12, 30, 30, 0, time.UTC)))
	if len(fraction) == 0 || len(fraction) >= width {
		return number, true
	}
	zeros := strings.Repeat("0", width-len(fraction))
	if _, err := strftime.Parse(afterPoint, string(fraction)+zeros); err != nil {
		return number, true
	}
	if _, err := strftime.Parse(afterPoint, string(fraction)); err == nil {
		return number, false
	}
	return slices.Concat(number, []byte(zeros)), true
}
