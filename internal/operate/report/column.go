package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/quality"
	"github.com/decant-etl/decant/internal/operate/report/document"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
)

// column says what the cells of an answer's column are.
type column struct {
	name, heading string
	role          document.Role
	// key is set if it tells the rows apart, and figure if it is an amount, a count or a share.
	key, figure bool
	// clocked is set if it changes with time alone. Such a change restates nothing.
	clocked bool
	// subtotal is set for the one that marks the rows which are totals.
	subtotal bool
	// optional is set if it is left out where it has no value.
	optional bool
	// senseless is set for the share of a figure that does not add up.
	senseless bool
	show      project.Show
	// dictionary has the labels of its codes.
	dictionary *project.Feed
}

var percent = project.Show{Unit: project.Percent}

func (e *edition) ofKPI(s *project.Section, found *kpi.Answer) *answer {
	a := &answer{section: s, rows: found.Rows, basis: found.Basis.Basis}
	for i, meaning := range found.Meanings {
		c := column{name: found.Columns[i].Name, heading: cmp.Or(found.Columns[i].Label, found.Columns[i].Name)}
		switch {
		case meaning.Measure != nil:
			e.describeMeasure(&c, s, meaning)
		case meaning.Dimension != nil:
			c.dictionary = s.DictionaryOf(e.Project, meaning.Dimension.Name)
			if c.key = c.name == meaning.Dimension.Name; c.key {
				c.role = document.Group
			} else {
				c.heading, c.optional = e.phrase("report.parent", "dimension", cmp.Or(meaning.Dimension.Label, meaning.Dimension.Name)), true
			}
		case c.name == project.PeriodColumn:
			c.heading, c.role, c.key = e.phrase("report.period"), document.Period, true
		case c.name == project.PartialColumn:
			c.heading, c.clocked, c.optional = e.phrase("report.partial"), true, true
		case c.name == project.SubtotalColumn:
			c.key, c.subtotal = true, true
		default:
			c.heading = e.phrase("report.depth")
		}
		a.columns = append(a.columns, c.shownBy(s))
	}
	return a
}

func (e *edition) describeMeasure(c *column, s *project.Section, meaning kpi.Meaning) {
	m := meaning.Measure
	c.figure, c.show = m.Numeric(), *cmp.Or(s.Show[m.Name], m.Show, &project.Show{})
	c.heading, c.show.Label = cmp.Or(c.show.Label, m.Label, m.Name), ""
	switch {
	case meaning.Comparison == nil:
		if c.figure {
			c.role = document.Measure
		}
		return
	case meaning.Base:
		c.heading = e.phrase("report.base", "measure", c.heading, "comparison", meaning.Comparison)
		return
	case meaning.Rank:
		c.show = project.Show{}
	case meaning.Fraction:
		c.show = percent
		adds := slices.Contains([]project.Aggregate{project.Sum, project.Count, project.Distinct, project.Last}, m.Kind) || m.Kind.Balance() || m.Expression != "" && !strings.Contains(m.Expression, "/")
		c.senseless = meaning.Share && !adds
		c.clocked = c.senseless
	}
	c.heading = e.phrase("report.compared", "measure", c.heading, "comparison", meaning.Comparison)
}

// shownBy gives the column what its section says of it.
func (c column) shownBy(s *project.Section) column {
	if show := s.Show[c.name]; show != nil {
		if c.heading = cmp.Or(show.Label, c.heading); show.Unit != "" || show.Shift != 0 || show.Decimals != nil {
			c.show = project.Show{Unit: cmp.Or(show.Unit, c.show.Unit), Shift: show.Shift, Decimals: show.Decimals}
			c.figure = c.figure || !c.key
		}
	}
	return c
}

// qualityHeadings has the columns of the statement that a report shows. Those that are clocked come last.
var qualityHeadings = map[string]*message.Message{
	"feed": message.New("report.quality_feed"), "read": message.New("report.quality_read"), "loaded": message.New("report.quality_loaded"),
	"unchanged": message.New("report.quality_unchanged"), "duplicate": message.New("report.quality_duplicate"), "filtered": message.New("report.quality_filtered"),
	"rejected": message.New("report.quality_rejected"), "rejected_share": message.New("report.quality_rejected_share"),
	"open": message.New("report.quality_open"), "overdue": message.New("report.quality_overdue"), "fixed": message.New("report.quality_fixed"),
	"due": message.New("report.quality_due"), "late": message.New("report.quality_late"), "missing": message.New("report.quality_missing"),
	"note": message.New("report.quality_note"), project.PeriodColumn: message.New("report.period"),
}

func (e *edition) ofQuality(s *project.Section, table *export.Table) *answer {
	a := &answer{section: s, rows: make([][]export.Value, len(table.Rows))}
	groups := len(table.Columns) - len(quality.Figures)
	for i, heading := range table.Columns {
		c := column{name: heading.Name, heading: heading.Name, key: i < groups, figure: i >= groups && heading.Name != "note"}
		switch words := qualityHeadings[c.name]; {
		case slices.Contains(s.By, c.name):
			c.heading, c.role, c.dictionary = e.Project.HeadingOf(s.Feeds, c.name), document.Group, s.DictionaryOf(e.Project, c.name)
		case words == nil:
			continue
		default:
			c.heading = words.In(e.language)
		}
		switch c.name {
		case "feed":
			c.role = document.Group
		case project.PeriodColumn:
			c.role = document.Period
		case "rejected_share":
			c.role, c.show = document.Measure, percent
		}
		c.clocked, c.optional = i-groups >= slices.Index(quality.Figures, "open"), !c.key && c.role == document.Other
		for at, row := range table.Rows {
			a.rows[at] = append(a.rows[at], row[i])
		}
		a.columns = append(a.columns, c.shownBy(s))
	}
	return a
}

// ofSQL takes as figures the columns that have only numbers, but for a first one, and for the keys of a dictionary or a feed.
func (e *edition) ofSQL(s *project.Section, tables []*export.Table) (answers []*answer) {
	var columns []column
	for i, heading := range tables[0].Columns {
		c := column{name: heading.Name, heading: e.Project.HeadingOf(s.Feeds, heading.Name), dictionary: s.DictionaryOf(e.Project, heading.Name)}
		c.key = i == 0 && len(tables[0].Columns) > 1 && s.Show[c.name] == nil || c.dictionary != nil ||
			slices.ContainsFunc(s.Feeds, func(feed *project.Feed) bool { return slices.Contains(feed.Key, c.name) }) ||
			slices.ContainsFunc(tables, func(t *export.Table) bool {
				return slices.ContainsFunc(t.Rows, func(row []export.Value) bool {
					return row[i].Kind != export.KindNumber && row[i].Kind != export.KindNull
				})
			})
		if c.figure = !c.key; c.figure {
			c.role = document.Measure
		} else if !slices.ContainsFunc(columns, func(c column) bool { return c.role == document.Group }) {
			c.role = document.Group
		}
		columns = append(columns, c.shownBy(s))
	}
	for _, table := range tables {
		answers = append(answers, &answer{section: s, columns: columns, rows: table.Rows})
	}
	return answers
}

// checkShown refuses a name under `show` that is no column of the answer.
func checkShown(s *project.Section, a *answer) error {
	var names []string
	for _, c := range a.columns {
		names = append(names, c.name)
	}
	for _, name := range slices.SortedFunc(maps.Keys(s.Show), strings.Compare) {
		if !slices.Contains(names, name) {
			return project.AsUsage(project.UnknownName("noun.column_of_the_answer", name, names))
		}
	}
	return nil
}
