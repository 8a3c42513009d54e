package export

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// pageRows bounds the rows that are held back to size the columns.
const pageRows = 5000

type terminalWriter struct {
	out     io.Writer
	page    Table
	printed bool
}

// NewTerminal writes aligned columns for people.
func NewTerminal(out io.Writer) Writer { return &terminalWriter{out: out} }

func (w *terminalWriter) Header(columns []Column) error { return w.page.Header(columns) }

func (w *terminalWriter) Row(values []Value) error {
	if err := w.page.Row(values); err != nil || len(w.page.Rows) < pageRows {
		return err
	}
	return w.flush()
}

func (w *terminalWriter) Close() error {
	if w.page.Columns == nil || w.printed && len(w.page.Rows) == 0 {
		return nil
	}
	return w.flush()
}

func (w *terminalWriter) flush() error {
	t := table.NewWriter()
	style := table.StyleLight
	style.Format.Header, style.Options = text.FormatDefault, table.Options{SeparateHeader: true}
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	header := make(table.Row, len(w.page.Columns))
	configs := make([]table.ColumnConfig, len(header))
	for i, heading := range headings(w.page.Columns) {
		header[i], configs[i].Number = Printable(heading.Text), i+1
	}
	t.AppendHeader(header)
	for _, values := range w.page.Rows {
		row := make(table.Row, len(values))
		for i, value := range values {
			row[i] = Printable(value.Text)
			if value.Kind == KindNumber {
				configs[i].Align, configs[i].AlignHeader = text.AlignRight, text.AlignRight
			}
		}
		t.AppendRow(row)
	}
	t.SetColumnConfigs(configs)
	w.page.Rows, w.printed = nil, true
	_, err := fmt.Fprintln(w.out, t.Render())
	return err
}

// Printable spells control characters out, so that users' text cannot steer a terminal.
func Printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
