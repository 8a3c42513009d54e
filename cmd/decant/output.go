package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
)

// screenRows is how many rows people get of a list that may be long, unless they ask for more.
const screenRows = 50

// output takes the command's one table. It is closed when the command ends.
func (a *cli) output() export.Writer {
	if a.out == nil {
		a.out = export.NewTerminal(a.stdout)
		if a.json {
			a.out = export.NewJSON(a.stdout)
		}
	}
	return a.out
}

func (a *cli) language() language.Tag {
	if a.chinese {
		return language.Chinese
	}
	return language.English
}

func (a *cli) reword(text string) string { return message.Reword(text, a.language()) }

func (a *cli) heading(name string) string { return message.Heading(name, a.language()) }

// showData writes a table all of whose columns are users'.
func (a *cli) showData(table *export.Table) error {
	names := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		names[i] = column.Name
	}
	return a.show(table, names...)
}

// show writes a whole table, in the user's language but for the columns that are named.
// For people it is printed at once, so that more can follow it.
func (a *cli) show(table *export.Table, users ...string) error {
	if a.json {
		return table.Write(export.Worded(a.output(), a.language(), false, users...))
	}
	w := export.Worded(export.NewTerminal(a.stdout), a.language(), true, users...)
	if err := table.Write(w); err != nil {
		return err
	}
	return w.Close()
}

// print writes a line of the result for people. Programs get the table alone.
func (a *cli) print(code message.Code, args ...any) {
	a.printf("%s", a.reword(message.Text(code, args...)))
}

// printf is print for a line that has no words of its own.
func (a *cli) printf(format string, args ...any) {
	if !a.json {
		_, _ = fmt.Fprintln(a.stdout, export.Printable(fmt.Sprintf(format, args...)))
	}
}

// printLines is printf for text of several lines.
func (a *cli) printLines(text string) {
	for line := range strings.Lines(text) {
		a.printf("%s", strings.TrimSuffix(line, "\n"))
	}
}

// say writes a notice, which is no part of the result.
func (a *cli) say(code message.Code, args ...any) { a.notice(message.Text(code, args...)) }

// notice is say for a text that is worded already.
func (a *cli) notice(text string) { _, _ = fmt.Fprintln(a.stderr, export.Printable(a.reword(text))) }

// hint suggests the next step to people, as a command that works from where they are.
func (a *cli) hint(command string, purpose message.Code, args ...any) {
	if a.json {
		return
	}
	if a.dir != "." {
		command = "-C " + a.dir + " " + command
	}
	a.notice("→ decant " + command + "   # " + message.Text(purpose, args...))
}

// moment is a time in the project's zone, to the second, or null for none.
func (a *cli) moment(t *time.Time) export.Value {
	if t == nil {
		return export.Value{}
	}
	return export.Time(t.Truncate(time.Second), a.project.Zone)
}

func keepColumns(table *export.Table, count int) {
	table.Columns = table.Columns[:count]
	for i := range table.Rows {
		table.Rows[i] = table.Rows[i][:count]
	}
}

// dropIfEmpty spares people a column that has no value.
func dropIfEmpty(table *export.Table, name string) {
	at := slices.IndexFunc(table.Columns, func(c export.Column) bool { return c.Name == name })
	if at < 0 || slices.ContainsFunc(table.Rows, func(row []export.Value) bool { return row[at].Kind != export.KindNull }) {
		return
	}
	table.Columns = slices.Delete(table.Columns, at, at+1)
	for i, row := range table.Rows {
		table.Rows[i] = slices.Delete(row, at, at+1)
	}
}
