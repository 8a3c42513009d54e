package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/stores"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
)

// app is what the commands share.
type app struct {
	stdout, stderr io.Writer
	addresses      stores.Addresses
	dir            string
	json           bool
	parsed         bool
	out            export.Writer

	project *project.Project
	stores  *stores.Stores
	loader  *layers.Loader
	kpis    *kpi.Engine
}

// opened runs a command on the project and its stores.
func (a *app) opened(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := a.open(cmd.Context()); err != nil {
			return err
		} else if err := a.audit(cmd, args); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
}

func (a *app) open(ctx context.Context) (err error) {
	if a.project, err = project.Load(a.dir); err != nil {
		return err
	}
	notify := func(message string) { a.say("%s", message) }
	if a.stores, err = stores.Open(ctx, a.project, a.addresses, notify); err != nil {
		return err
	}
	return a.openLoader(ctx)
}

func (a *app) openLoader(ctx context.Context) (err error) {
	notify := func(message string) { a.say("%s", message) }
	a.kpis, a.loader, err = kpi.Open(ctx, a.project, a.stores, layers.Options{Actor: actor(), Notify: notify, Progress: newProgress(a.stderr)})
	return err
}

func (a *app) close() {
	if a.stores != nil {
		a.stores.Close()
	}
}

func actor() string {
	if account, err := user.Current(); err == nil {
		return cmp.Or(os.Getenv("SUDO_USER"), account.Username)
	}
	return fmt.Sprint("uid ", os.Getuid())
}

// output takes the command's one table. It is closed when the command ends.
func (a *app) output() export.Writer {
	if a.out == nil {
		if a.out = export.NewTerminal(a.stdout); a.json {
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

// say writes a notice or a hint, which is no part of the result.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, export.Printable(fmt.Sprintf(format, args...)))
}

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

// feeds finds feeds and dictionaries by name.
func (a *app) feeds(names []string) ([]*project.Feed, error) {
	feeds := make([]*project.Feed, len(names))
	for i, name := range names {
		var err error
		if feeds[i], err = a.project.Feed(name); err != nil {
			return nil, err
		}
	}
	return feeds, nil
}
