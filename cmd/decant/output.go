package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
)

// screenRows is how many rows people get of a list that may be long, unless they ask for more.
const screenRows = 50

// output takes the command's one table. It is closed when the command ends.
func (a *app) output() export.Writer {
	if a.out == nil {
		a.out = export.NewTerminal(a.stdout)
		if a.json {
			a.out = export.NewJSON(a.stdout)
		}
	}
	return a.out
}

// show writes a whole table. For people it is printed at once, so that more can follow it.
func (a *app) show(table *export.Table) error {
	if a.json {
		return table.Write(a.output())
	}
	w := export.NewTerminal(a.stdout)
	if err := table.Write(w); err != nil {
		return err
	}
	return w.Close()
}

// print writes a line of the result for people. Programs get the table alone.
func (a *app) print(format string, args ...any) {
	if !a.json {
		_, _ = fmt.Fprintln(a.stdout, export.Printable(fmt.Sprintf(format, args...)))
	}
}

// printLines is print for text of several lines.
func (a *app) printLines(text string) {
	for line := range strings.Lines(text) {
		a.print("%s", strings.TrimSuffix(line, "\n"))
	}
}

// say writes a notice or a hint, which is no part of the result.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, export.Printable(fmt.Sprintf(format, args...)))
}

// notice is say for the packages that report as they work.
func (a *app) notice(message string) { a.say("%s", message) }

// hint suggests the next step to people, as a command that works from where they are.
func (a *app) hint(command, purpose string) {
	if a.json {
		return
	}
	if a.dir != "." {
		command = "-C " + a.dir + " " + command
	}
	a.say("→ decant %s   # %s", command, purpose)
}

// moment is a time in the project's zone, to the second, or null for none.
func (a *app) moment(t *time.Time) export.Value {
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

// dropIfEmpty spares people a last column that has no value.
func dropIfEmpty(table *export.Table, name string) {
	last := len(table.Columns) - 1
	if table.Columns[last].Name != name || slices.ContainsFunc(table.Rows, func(row []export.Value) bool { return row[last].Kind != export.KindNull }) {
		return
	}
	keepColumns(table, last)
}
