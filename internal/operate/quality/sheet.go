package quality

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/rejects"
)

// column is one by which rows are grouped, or kept to a scope. Its field is nil if the feed lacks it.
type column struct {
	name  string
	field *project.Field
	rejects.Grouping
}

// line is a row of the statement. An empty value is one that is null or unknown.
type line struct {
	period string
	values []string
	tally
}

// sheet gathers one feed's lines.
type sheet struct {
	Request
	feed    *project.Feed
	today   string
	columns []column
	lines   map[string]*line
	gaps    map[gap]bool
	// deliveries is nil for a feed that has none.
	deliveries map[delivered]tally
	captures   map[project.Captures][]string
}

func newSheet(t feedtable.Tables, q Request) (*sheet, error) {
	s := &sheet{Request: q, feed: t.Feed, today: q.Now.In(t.Feed.Zone).Format(time.DateOnly), lines: map[string]*line{}, gaps: map[gap]bool{}, captures: map[project.Captures][]string{}}
	for i, name := range q.columns() {
		c := column{name: name}
		if field, lacking := t.Feed.Field(name); lacking == nil || i >= len(q.By) {
			grouping, err := rejects.GroupingBy(t, name)
			if err != nil {
				return nil, project.InParameter("by", err)
			}
			c.field, c.Grouping = field, grouping
		}
		s.columns = append(s.columns, c)
	}
	return s, nil
}

// captured has the values that a path gives, and tells whether it gives all.
func (s *sheet) captured(captures project.Captures) (values []string, all bool) {
	values, known := s.captures[captures]
	if !known {
		for _, c := range s.columns {
			text, _ := s.feed.Captured(captures, c.name)
			values = append(values, c.Value(text))
		}
		s.captures[captures] = values
	}
	return values, !slices.Contains(values, "")
}

// valuesOf reads a reject's texts. A malformed one has only what its path gives.
func (s *sheet) valuesOf(texts []string, captures project.Captures) []string {
	captured, _ := s.captured(captures)
	values := make([]string, len(texts))
	for i, text := range texts {
		values[i] = cmp.Or(s.columns[i].Value(text), captured[i])
	}
	return values
}

// outOfScope tells whether values are those of a row that the asker may not see. An unknown one is, unless it may be any.
func (s *sheet) outOfScope(values []string, unknownIsAny bool) bool {
	for i := len(s.By); i < len(values); i++ {
		if (values[i] != "" || !unknownIsAny) && !slices.Contains(s.Scope[s.columns[i].name], values[i]) {
			return true
		}
	}
	return false
}

func (s *sheet) add(day string, values []string, t tally) {
	if s.unscoped != nil {
		s.unscoped[values[len(s.By)]] = append(s.unscoped[values[len(s.By)]], counted{day, values, t})
	} else if !s.outOfScope(values, false) {
		l := s.line(s.periodOf(day), values)
		l.tally = l.plus(t)
	}
}

func (s *sheet) line(period string, values []string) *line {
	values = values[:len(s.By)]
	key := fmt.Sprintf("%s%q", period, values)
	if s.lines[key] == nil {
		s.lines[key] = &line{period: period, values: values}
	}
	return s.lines[key]
}

// reach lists the lines that may have rows of some periods and captures. If there are none, it adds one, so that what is said of them shows.
func (s *sheet) reach(byPeriod map[string][]*line, first, last string, captures project.Captures) (found []*line) {
	captured, _ := s.captured(captures)
	if s.outOfScope(captured, true) {
		return nil
	}
	for period, lines := range byPeriod {
		if first <= period && period <= last {
			for _, l := range lines {
				if slices.EqualFunc(l.values, captured[:len(s.By)], func(own, given string) bool { return given == "" || own == given }) {
					found = append(found, l)
				}
			}
		}
	}
	if found == nil {
		return []*line{s.line(first, captured)}
	}
	return found
}

func (s *sheet) write(table *export.Table) {
	if len(s.By) == 0 && s.Grain == "" {
		s.line("", nil)
	}
	byPeriod := func() map[string][]*line {
		lines := map[string][]*line{}
		for _, l := range s.lines {
			lines[l.period] = append(lines[l.period], l)
		}
		return lines
	}
	lines := byPeriod()
	for key, t := range s.deliveries {
		for _, l := range s.reach(lines, key.period, key.period, key.captures) {
			l.tally = l.plus(t)
		}
	}
	lines, gaps := byPeriod(), map[*line][]gap{}
	for g := range s.gaps {
		for _, l := range s.reach(lines, g.first, g.last, g.captures) {
			gaps[l] = append(gaps[l], g)
		}
	}
	for _, l := range slices.SortedFunc(maps.Values(s.lines), func(a, b *line) int {
		return cmp.Or(strings.Compare(a.period, b.period), slices.CompareFunc(a.values, b.values, unknownLast))
	}) {
		table.Add(s.row(l, gaps[l])...)
	}
}

func unknownLast(a, b string) int {
	if a == "" || b == "" {
		return strings.Compare(b, a)
	}
	return strings.Compare(a, b)
}

func (s *sheet) row(l *line, gaps []gap) []export.Value {
	row := []export.Value{export.Text(s.feed.Name)}
	if s.Grain != "" {
		row = append(row, export.Text(l.period))
	}
	for i, value := range l.values {
		cell := export.TextOrNull(value)
		if value != "" && s.columns[i].field.Type.Exact() {
			cell = export.Number(value)
		}
		row = append(row, cell)
	}
	figures := l.tally.values()
	if s.deliveries == nil {
		clear(figures[dueDeliveries:note])
	}
	if s.feed.Gathered() {
		figures[fixedRejects] = export.Value{}
	}
	var notes []string
	for _, g := range gaps {
		if notes = append(notes, g.note); g.rejects || g.accepted && l.tally[rejectedRows] > 0 {
			figures[rejectedShare] = export.Value{}
		}
	}
	slices.Sort(notes)
	figures[note] = export.TextOrNull(strings.Join(slices.Compact(notes), " "))
	return append(row, figures...)
}
