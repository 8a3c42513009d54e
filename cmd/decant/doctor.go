package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/probe"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/reconcile"
)

func init() { register((*cli).doctorCommand) }

func (a *cli) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the project, the stores, and that DW is undamaged and holds what the ledger says",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			table := &export.Table{Columns: export.Columns("check", "status", "detail")}
			var failures []error
			a.examine(cmd.Context(), func(check, detail string, err error) {
				status := "ok"
				if err != nil {
					status, detail, failures = "failed", err.Error(), append(failures, err)
					detail = strings.Join(slices.DeleteFunc(strings.Split(detail, "\n"), isVerbatim), "\n")
				}
				if _, warned := errors.AsType[overdue](err); warned {
					status = "warning"
				}
				table.Add(export.Text(check), export.Text(status), export.Text(detail))
			})
			return errors.Join(append(failures, a.show(table))...)
		},
	}
}

func (a *cli) examine(ctx context.Context, note func(check, detail string, err error)) {
	err := a.open(ctx)
	if a.project == nil {
		note("project", "", err)
		return
	} else if err != nil {
		note("stores", "", err)
		return
	}
	note("project", a.project.Name+", "+english.Plural(len(a.project.Warnings), "warning", ""), a.app.Jobs.Validate(ctx))
	for _, finding := range append(a.stores.Check(ctx), a.stores.CheckServer(ctx)...) {
		note(finding.Check, finding.Detail, finding.Err)
	}
	unreadable := a.examineParts(ctx, note)
	for _, feed := range a.project.Feeds {
		if !slices.Contains(unreadable, feed.Name) {
			detail, err := a.examineFeed(ctx, feed)
			note(feed.Name, detail, err)
		}
	}
	warnings, err := a.app.Status.Shortfalls(ctx, time.Now())
	if err != nil {
		note("arrivals", "", err)
	}
	for _, warning := range warnings {
		note(warning.Feed, "", overdue(warning.String()))
	}
}

// overdue is a finding that data has not come as expected.
type overdue string

func (o overdue) Error() string { return string(o) }

func (a *cli) examineFeed(ctx context.Context, feed *project.Feed) (string, error) {
	rows, err := reconcile.Audit(ctx, a.app.Loader.Feeds, feed)
	if _, lost := errors.AsType[reconcile.Loss](err); lost {
		return "", message.Error("doctor.rows_lost", "cause", strings.ReplaceAll(err.Error(), "\n", "; "), "advice", restoreAdvice)
	} else if err != nil {
		return "", err
	}
	held, err := a.stores.Control.Batches(ctx, control.BatchFilter{Feed: feed.Name, Status: control.Held})
	if err == nil && len(held) > 0 {
		err = message.Error("doctor.batch_held", "batch", held[0].ID, "feed", feed.Name, "reason", held[0].Reason)
	}
	detail := message.Text("doctor.rows_agree", "rows", humanize.Comma(rows))
	if err == nil && feed.Source.Remote() {
		found, err := probe.Connection(ctx, a.project, feed.Source.Connection)
		return detail + "; " + found, err
	}
	if err != nil {
		return detail, err
	}
	status, err := a.app.Loader.SourceStatus(ctx, feed)
	return strings.TrimSuffix(detail+"; "+status, "; "), err
}
