package export

import (
	"slices"

	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/message"
)

// The columns of Decant's own tables whose cells are its sentences, and those whose cells are its terms.
var (
	proseColumns = []string{"reason", "detail", "advice", "note", "message", "problems", "failures", "remarks", "warning"}
	termColumns  = []string{"status", "state", "class", "kind"}
)

// worded puts a table into a reader's language.
type worded struct {
	Writer
	lang      language.Tag
	forPeople bool
	own       []string
	columns   []Column
}

// Worded writes one of Decant's own tables in a language. Programs get its sentences so, and people its headings and terms too.
// The columns that are named are users', and stay as they are.
func Worded(w Writer, lang language.Tag, forPeople bool, users ...string) Writer {
	if lang == language.English {
		return w
	}
	return &worded{Writer: w, lang: lang, forPeople: forPeople, own: users}
}

func (w *worded) Header(columns []Column) error {
	w.columns, columns = slices.Clone(columns), slices.Clone(columns)
	for i, c := range columns {
		if slices.Contains(w.own, c.Name) {
			w.columns[i].Name = ""
		} else if c.Label == "" && w.forPeople {
			columns[i].Label = message.Heading(c.Name, w.lang)
		}
	}
	return w.Writer.Header(columns)
}

func (w *worded) Row(values []Value) error {
	values = slices.Clone(values)
	for i, v := range values {
		switch name := w.columns[i].Name; {
		case v.Kind != KindText:
		case slices.Contains(proseColumns, name):
			values[i].Text = message.Reword(v.Text, w.lang)
		case slices.Contains(termColumns, name) && w.forPeople:
			values[i].Text = message.Term(v.Text, w.lang)
		}
	}
	return w.Writer.Row(values)
}
