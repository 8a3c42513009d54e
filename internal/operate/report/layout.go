package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/report/document"
	"github.com/decant-etl/decant/internal/project"
)

// labels has the words for codes, by their dictionaries.
type labels map[*project.Feed]map[string]string

// readLabels reads those of the codes that some copies have.
func (e *edition) readLabels(ctx context.Context, drafts []*draft) (found labels, err error) {
	wanted := map[*project.Feed]map[string]bool{}
	want := func(columns []column, row []export.Value) {
		for i, c := range columns {
			if c.dictionary != nil {
				if wanted[c.dictionary] == nil {
					wanted[c.dictionary] = map[string]bool{}
				}
				wanted[c.dictionary][row[i].Text] = true
			}
		}
	}
	for _, d := range drafts {
		for _, a := range d.answers {
			for _, row := range a.rows {
				want(a.columns, row)
			}
		}
		for _, c := range d.changes {
			want(c.answer.columns, c.row)
		}
	}
	found = labels{}
	if err := e.readCodes(ctx); err != nil {
		return nil, err
	}
	for dictionary, codes := range wanted {
		if found[dictionary], err = e.labelsIn(ctx, dictionary, codes); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// readCodes reads those by which a template can name a section's rows.
func (e *edition) readCodes(ctx context.Context) error {
	e.codes = map[*project.Section][]string{}
	for _, s := range e.report.Sections {
		if e.report.Template == "" || s.KPI == nil || len(s.By) != 1 || s.Grain+s.Rollup != "" {
			continue
		} else if dictionary := s.DictionaryOf(e.Project, s.By[0]); dictionary != nil {
			entries, err := e.Loader.Rows.Feeds.Entries(ctx, dictionary, dictionary.Key[0])
			if e.codes[s] = slices.Sorted(maps.Keys(entries)); err != nil {
				return err
			}
		}
	}
	return nil
}

// labelsIn adds the code to a label that several of the codes share.
func (e *edition) labelsIn(ctx context.Context, dictionary *project.Feed, codes map[string]bool) (map[string]string, error) {
	found, err := e.Loader.Rows.Feeds.Labels(ctx, dictionary, codes)
	uses := map[string]int{}
	for _, label := range found {
		uses[label]++
	}
	for code, label := range found {
		if uses[label] > 1 {
			found[code] = label + " (" + code + ")"
		}
	}
	return found, err
}

func (e *edition) document(c *draft, words labels, s state) *document.Document {
	d := &document.Document{
		Title: e.report.Title, For: c.Label, Code: c.Code, Date: e.date, From: e.own.From, To: e.own.To, Period: e.spell(e.own),
		StatusTitle: e.phrase("report.status"), More: func(rows int) string { return e.phrase("report.more_rows", "count", rows) },
	}
	for _, a := range c.answers {
		d.Tables = append(d.Tables, e.table(a, words))
	}
	if c.revision > 1 {
		d.Marks, d.Changes = append(d.Marks, e.phrase("report.restated")), e.tableOfChanges(c.changes, words)
	}
	if s.incomplete() {
		d.Marks = append(d.Marks, e.phrase("report.incomplete"))
	}
	d.Status = e.statusLine(c, s)
	if sentences := e.differences(c, s); sentences != nil {
		d.Marks, d.Status = append(d.Marks, e.phrase("report.computed_differently")), d.Status+" "+strings.Join(sentences, " ")
	}
	return d
}

func (e *edition) table(a *answer, words labels) *document.Table {
	s := a.section
	t := &document.Table{Name: s.Name, Title: s.Title, Chart: s.Chart, Rows: make([]document.Row, len(a.rows)), Codes: e.codes[s]}
	t.HasTotal = s.Subtotals || !slices.ContainsFunc(a.columns, func(c column) bool { return c.key })
	if a.present {
		t.Period = e.phrase("report.present", "time", e.now.Format(minute))
	} else if e.periods[s].Range != e.own.Range {
		t.Period = e.spell(e.periods[s])
	}
	if a.hidden {
		t.Note = e.phrase("report.section_hidden")
	} else if len(a.rows) == 0 {
		t.Note = e.phrase("report.no_rows")
	} else if a.scoped && s.Quality != nil {
		t.Note = e.phrase("report.rejects_unplaced")
	}
	shown := make([][]export.Value, len(a.rows))
	for i, row := range a.rows {
		shown[i], t.Rows[i].Key, t.Rows[i].Total = e.cells(a, row, words)
	}
	a.drawOneLevel(t)
	for i, c := range a.columns {
		// A template finds each column at its place, also on a day when it is empty.
		if c.subtotal || c.senseless || c.optional && e.report.Template == "" && !slices.ContainsFunc(a.rows, func(row []export.Value) bool { return c.worthShowing(row[i]) }) {
			continue
		}
		var cells []export.Value
		for at := range t.Rows {
			cells, t.Rows[at].Cells = append(cells, shown[at][i]), append(t.Rows[at].Cells, shown[at][i])
		}
		t.Columns = append(t.Columns, document.Column{Name: c.name, Heading: e.headingOf(c), Role: c.role, Format: c.format(cells...)})
	}
	return t
}

// drawOneLevel keeps a chart to the highest level of a hierarchy that has several nodes, since each level has all the rows once more.
func (a *answer) drawOneLevel(t *document.Table) {
	depth := slices.IndexFunc(a.columns, func(c column) bool { return c.name == a.section.Rollup+"_depth" })
	if a.section.Rollup == "" || depth < 0 {
		return
	}
	node := slices.IndexFunc(a.columns, func(c column) bool { return c.name == a.section.Rollup })
	firstAt, level, lowest := map[int]string{}, math.MaxInt, 0
	for _, row := range a.rows {
		if at, err := strconv.Atoi(row[depth].Text); err == nil {
			if lowest, firstAt[at] = max(lowest, at), cmp.Or(firstAt[at], row[node].Text); firstAt[at] != row[node].Text {
				level = min(level, at)
			}
		}
	}
	for i, row := range a.rows {
		t.Rows[i].Undrawn = row[depth].Text != strconv.Itoa(min(level, lowest))
	}
}

// worthShowing leaves out the counts of a statement of quality that are seldom more than nought.
func (c column) worthShowing(v export.Value) bool {
	return v.Kind != export.KindNull && (v.Text != "0" || !slices.Contains([]string{"unchanged", "duplicate", "filtered"}, c.name))
}

func (e *edition) headingOf(c column) string {
	if c.show.Unit == "" || c.show.Unit == project.Percent {
		return c.heading
	}
	return e.phrase("report.with_unit", "heading", c.heading, "unit", c.show.Unit)
}

// cells gives a row with labels for codes, and figures in their units.
func (e *edition) cells(a *answer, row []export.Value, words labels) (cells []export.Value, key string, total bool) {
	// A subtotal names the dimensions that it totals over, which are the last.
	groups := slices.DeleteFunc(slices.Clone(a.columns), func(c column) bool { return c.role != document.Group })
	split := len(groups)
	if at := slices.IndexFunc(a.columns, func(c column) bool { return c.subtotal }); at >= 0 && row[at].Text != "" {
		split, total = split-1-strings.Count(row[at].Text, ","), true
	}
	var codes []string
	cells, group := make([]export.Value, len(row)), 0
	for i, c := range a.columns {
		switch cells[i] = c.shown(row[i], words); {
		case c.role == document.Period, c.role == document.Group && group < split:
			if codes = append(codes, row[i].Text); row[i].Kind == export.KindNull && a.section.SQL.Empty() {
				cells[i] = export.Text(e.phrase("report.no_value"))
			}
		case c.role == document.Group && group == split:
			if codes, cells[i] = append(codes, document.TotalKey), export.Text(e.phrase("report.subtotal")); split == 0 {
				cells[i] = export.Text(e.phrase("report.total"))
			}
		}
		if c.role == document.Group {
			group++
		}
	}
	return cells, cmp.Or(strings.Join(codes, "."), document.TotalKey), total
}

func (c column) shown(v export.Value, words labels) export.Value {
	if label, known := words[c.dictionary][v.Text]; known {
		return export.Text(label)
	} else if v.Kind == export.KindNumber && c.show.Shift != 0 {
		return export.Number(decimal.RequireFromString(v.Text).Shift(-c.show.Shift).String())
	} else if at, err := time.Parse(time.RFC3339Nano, v.Text); err == nil {
		return export.Text(at.Format(time.DateTime + ".999999"))
	}
	return v
}

// format gives a column of figures the decimals that its cells have, as far as they matter.
func (c column) format(cells ...export.Value) document.Format {
	f := document.Format{Figure: c.figure, Unit: c.show.Unit, Percent: c.show.Unit == project.Percent}
	most := 4
	for _, v := range cells {
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(v.Text, "-"), ".")
		if f.Decimals = max(f.Decimals, len(fraction)); len(whole) > 1 && len(fraction) > most {
			most = 2
		}
	}
	if f.Decimals = min(f.Decimals, most); f.Percent || c.show.Shift > 0 || f.Decimals == 1 {
		f.Decimals = 2
	}
	f.Decimals = *cmp.Or(c.show.Decimals, &f.Decimals)
	return f
}
