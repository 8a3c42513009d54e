package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/stores"
)

// cli is what the commands share.
type cli struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	addresses      stores.Addresses
	dir            string
	json           bool
	// as names the user who logs in for this command.
	as string
	// chinese is set if the environment asks for it.
	chinese bool
	parsed  bool
	out     export.Writer

	project *project.Project
	stores  *stores.Stores
	app     *app.App
}

// opened runs a command on the project and its stores.
func (a *cli) opened(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := a.open(cmd.Context()); err != nil {
			return err
		} else if err := a.audit(cmd, args); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
}

func (a *cli) open(ctx context.Context) (err error) {
	if a.project, err = project.Load(a.dir); err != nil {
		return err
	}
	if a.stores, err = stores.Open(ctx, a.project, a.addresses, a.notice); err != nil {
		return err
	}
	return a.wire(ctx)
}

func (a *cli) wire(ctx context.Context) (err error) {
	a.app, err = app.New(ctx, a.project, a.stores, feedtx.Options{Actor: actor(), Notify: a.notice, Progress: newProgress(a.stderr)}, a.logJob)
	if err == nil {
		a.project = a.app.Project
	}
	return err
}

func (a *cli) close() {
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

// feeds finds feeds and dictionaries by name.
func (a *cli) feeds(names []string) ([]*project.Feed, error) {
	feeds := make([]*project.Feed, len(names))
	for i, name := range names {
		var err error
		if feeds[i], err = a.project.Feed(name); err != nil {
			return nil, err
		}
	}
	return feeds, nil
}

// readProject reads the project's files, and opens its stores only for the columns of models.
func (a *cli) readProject(ctx context.Context) (err error) {
	if a.project, err = project.Load(a.dir); err == nil && a.project.Partial() {
		err = a.open(ctx)
	}
	return err
}

// withProject runs a command that needs no more than readProject.
func (a *cli) withProject(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := a.readProject(cmd.Context()); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
}

// onFeed runs a command on the feed or dictionary that its first argument names, with the other arguments.
func (a *cli) onFeed(run func(ctx context.Context, feed *project.Feed, rest []string) error) func(*cobra.Command, []string) error {
	return a.opened(func(ctx context.Context, args []string) error {
		feed, err := a.project.Feed(args[0])
		if err != nil {
			return err
		}
		return run(ctx, feed, args[1:])
	})
}
