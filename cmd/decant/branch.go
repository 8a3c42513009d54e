package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/branch"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).branchCommand) }

func (a *cli) branchCommand() *cobra.Command {
	return group("branch", "Ship from a branch office, and gather at head office",
		a.branchShipCommand(), a.branchReceiveCommand(), a.branchPullCommand(), a.branchPublishCommand(),
		&cobra.Command{Use: "list", Short: "Show how far each branch has come", Args: cobra.NoArgs, RunE: a.opened(a.listBranches)},
		&cobra.Command{Use: "accounts", Short: "Show each branch's accounts, and their sum", Args: cobra.NoArgs, RunE: a.opened(a.branchAccounts)})
}

func (a *cli) branchShipCommand() *cobra.Command {
	var order branch.Order
	cmd := &cobra.Command{Use: "ship [FEED...]", Short: "Pack what is new, and send all bundles that wait"}
	cmd.Flags().StringVar(&order.Disk, "to", "", "write to this `folder` of a disk, in place of the connection")
	cmd.Flags().StringVar(&order.Through, "complete", "", "tell head office that all up to this `day` is loaded: today, yesterday or 2024-03-05")
	cmd.Flags().BoolVar(&order.Empty, "empty", false, "with --complete: the data that is due and has not come does not exist")
	cmd.Flags().BoolVar(&order.Again, "again", false, "also send the bundles that are kept from earlier times")
	cmd.Flags().BoolVar(&order.Anew, "anew", false, "send all rows, in place of those that head office has from this branch")
	cmd.RunE = a.opened(func(ctx context.Context, names []string) (err error) {
		if order.Feeds, err = a.feeds(names); err != nil {
			return err
		}
		order.Now = time.Now().In(a.project.Zone)
		if order.Through, err = completeDay(order.Through, order.Now); err != nil {
			return err
		} else if order.Empty && order.Through == "" {
			return project.Usage("branch.empty_needs_complete")
		}
		parcels, err := a.app.Office.Ship(ctx, order)
		if len(parcels) == 0 {
			if err == nil {
				a.print("branch.nothing_new")
			}
			return err
		}
		table := &export.Table{Columns: export.Columns("feed", "bundle", "bytes", "sent")}
		for _, p := range parcels {
			table.Add(export.Text(p.Feed), export.Number(p.Sequence), export.Int(p.Bytes), export.Bool(p.Sent))
		}
		if err == nil && !parcels[0].Sent {
			defer a.hint("branch ship --to FOLDER", "hint.ship_to_disk")
		}
		return errors.Join(err, a.show(table))
	})
	return cmd
}

func completeDay(text string, now time.Time) (string, error) {
	today := now.Format(time.DateOnly)
	switch text {
	case "":
		return "", nil
	case project.Today:
		return today, nil
	case project.Yesterday:
		return now.AddDate(0, 0, -1).Format(time.DateOnly), nil
	}
	day, err := time.Parse("2006-1-2", text)
	if text = day.Format(time.DateOnly); err != nil || text > today {
		return "", project.Usage("branch.complete_invalid")
	}
	return text, nil
}

func (a *cli) branchReceiveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "receive", Short: "Collect the branches' bundles, and apply those whose turn has come", Args: cobra.NoArgs}
	disk := cmd.Flags().String("from", "", "read this `folder` of a disk, in place of the connection")
	cmd.RunE = a.opened(func(ctx context.Context, _ []string) error {
		in, err := a.app.Office.Receive(ctx, *disk)
		if in.Applied+in.Repeated > 0 {
			a.say("branch.bundles_applied", "applied", in.Applied, "repeated", in.Repeated)
		}
		err = errors.Join(err, in.Troubles)
		if in.Applied > 0 && len(in.Batches) == 0 {
			return err
		}
		return a.report(in.Batches, err)
	})
	return cmd
}

func (a *cli) branchPullCommand() *cobra.Command {
	var how branch.Pulling
	cmd := &cobra.Command{Use: "pull", Short: "Take head office's dictionaries, components and newest standard", Args: cobra.NoArgs}
	cmd.Flags().StringVar(&how.Disk, "from", "", "read this `folder` of a disk, in place of the connection")
	cmd.Flags().BoolVar(&how.Replace, "replace", false, "overwrite the branch's own edits of head office's files, and keep a copy of them")
	cmd.Flags().BoolVar(&how.AllowLoss, "allow-loss", false, "take a version that removes stored data, or needs a rebuild or a drop")
	// Dictionaries and components need no store, so that a new branch can pull them before its first run.
	cmd.RunE = a.withProject(func(ctx context.Context, _ []string) (err error) {
		office := branch.Office{Project: a.project}
		how.Open = func() (branch.Office, error) {
			if a.app == nil {
				if err := a.open(ctx); err != nil {
					return office, err
				}
			}
			return a.app.Office, a.audit(cmd, nil)
		}
		if a.app != nil {
			if office, err = how.Open(); err != nil {
				return err
			}
		}
		pulled, err := office.Pull(ctx, how)
		if err != nil && pulled == nil {
			return err
		}
		table := &export.Table{Columns: export.Columns("kind", "name")}
		for _, one := range pulled {
			if one.Kind == branch.KindReplaced {
				a.say("standard.copy_kept", "copy", one.Name)
			} else {
				table.Add(export.Text(one.Kind), export.Text(one.Name))
			}
		}
		if err == nil {
			defer a.hint("run", "hint.load_dictionaries")
		}
		return errors.Join(err, a.show(table))
	})
	return cmd
}

func (a *cli) branchPublishCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "publish", Short: "Leave the standards for the branches on a server or a disk", Args: cobra.NoArgs}
	disk := cmd.Flags().String("to", "", "write to this `folder` of a disk, in place of the connection")
	cmd.RunE = a.opened(func(ctx context.Context, _ []string) error {
		served, err := a.app.Office.Publish(ctx, *disk)
		table := &export.Table{Columns: export.Columns("branch")}
		for _, name := range served {
			table.Add(export.Text(name))
		}
		return errors.Join(err, a.show(table))
	})
	return cmd
}

func (a *cli) listBranches(ctx context.Context, _ []string) error {
	standings, err := a.app.Office.Standings(ctx)
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("branch", "feed", "bundle", "packed_at", "complete_through", "no_rows_on", "waiting")}
	for _, s := range standings {
		var packed export.Value
		if s.Packed != 0 {
			packed = a.moment(new(time.UnixMicro(s.Packed)))
		}
		table.Add(export.Text(s.Branch), export.Text(s.Feed), export.Int(s.Sequence), packed, export.TextOrNull(s.Through), export.TextOrNull(s.Empty), export.Int(s.Waiting))
	}
	return a.show(table)
}

// branchAccounts ends each gathered feed with the sum, whose branch is null.
func (a *cli) branchAccounts(ctx context.Context, _ []string) error {
	standings, err := a.app.Office.Standings(ctx)
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns(slices.Concat([]string{"feed", "branch"}, countNames)...)}
	for _, feed := range a.project.Feeds {
		add := func(name string, counts control.Counts) {
			table.Add(append([]export.Value{export.Text(feed.Name), export.TextOrNull(name)}, countValues(counts)...)...)
		}
		var sum control.Counts
		for _, s := range standings {
			if s.Feed == feed.Name {
				add(s.Branch, s.Accounts)
				sum = sum.Plus(s.Accounts)
			}
		}
		if feed.Gathered() {
			add("", sum)
		}
	}
	return a.show(table)
}
