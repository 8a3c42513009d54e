package document

import (
	_ "embed"
	"html/template"
	"strings"
	"sync"

	"github.com/decant-etl/decant/internal/base/export"
)

// The rows of each table that a mail shows, and that a summary does. The workbook has all.
const (
	mailRows    = 20
	summaryRows = 3
)

//go:embed mail.html
var mailSource string

var mailTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(mailSource)) })

// ShownCell is a cell as people read it.
type ShownCell struct {
	Text   string
	Number bool
}

// Spell gives a row as people read it.
func (t *Table) Spell(r Row) []ShownCell {
	cells := make([]ShownCell, len(r.Cells))
	for i, v := range r.Cells {
		cells[i] = ShownCell{t.Columns[i].Format.Spell(v), v.Kind == export.KindNumber}
	}
	return cells
}

// excerpt is a table's first rows, and its total if it ends in one.
type excerpt struct {
	*Table
	Rows []Row
	More string
}

func (d *Document) excerpts(rows int) (all []excerpt) {
	for _, t := range d.All() {
		e := excerpt{Table: t, Rows: t.Rows}
		if last := len(t.Rows) - 1; last > rows {
			if e.Rows = t.Rows[:rows:rows]; t.Rows[last].Key == TotalKey {
				e.Rows = append(e.Rows, t.Rows[last])
			}
			e.More = d.More(len(t.Rows) - len(e.Rows))
		}
		all = append(all, e)
	}
	return all
}

// HTML is the body of a mail.
func (d *Document) HTML(link string) (string, error) {
	var html strings.Builder
	err := mailTemplate().Execute(&html, struct {
		*Document
		Excerpts []excerpt
		Link     string
	}{d, d.excerpts(mailRows), link})
	return html.String(), err
}

// Summary is the status and the first rows, as plain text.
func (d *Document) Summary() string {
	lines := []string{d.Status}
	for _, e := range d.excerpts(summaryRows) {
		lines = append(lines, "", e.Title)
		for _, r := range e.Rows {
			var parts []string
			for i, cell := range e.Spell(r) {
				if c := e.Columns[i]; cell.Text != "" && c.Role != Period && c.Role != Group {
					parts = append(parts, c.Heading+": "+cell.Text)
				} else if cell.Text != "" {
					parts = append(parts, cell.Text)
				}
			}
			lines = append(lines, "- "+strings.Join(strings.Fields(strings.Join(parts, "; ")), " "))
		}
		if e.More+e.Note != "" {
			lines = append(lines, e.More+e.Note)
		}
	}
	return strings.Join(lines, "\n")
}
