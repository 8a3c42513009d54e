package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/approval"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).approvalsCommand) }

// errRequested ends, without a failure, a command whose change now waits for a second person.
var errRequested = message.Error("approval.waits")

func (a *cli) approvalsCommand() *cobra.Command {
	var state, note, out string
	var unmask bool
	list := &cobra.Command{Use: "list", Short: "List the requests, newest first", Args: cobra.NoArgs, RunE: a.opened(func(ctx context.Context, _ []string) error {
		requests, err := a.requests(ctx, false)
		if err != nil {
			return err
		}
		found, err := requests.List(ctx, control.ApprovalState(state))
		if err != nil {
			return err
		}
		return a.show(a.approvalTable(found...))
	})}
	list.Flags().StringVar(&state, "state", "", "only the requests in this `state`, such as pending")
	show := a.onRequest("show", "Show what a request would change", false, func(ctx context.Context, requests approval.Requests, id int64) error {
		if out != "" {
			if err := a.saveRequestFile(ctx, requests, id, out); err != nil {
				return err
			}
		}
		request, err := requests.Show(ctx, id, unmask)
		if err != nil {
			return err
		}
		return a.showRequest(request)
	})
	show.Flags().StringVar(&out, "out", "", "also write the request's worksheet or upload to this `file`")
	show.Flags().BoolVar(&unmask, "unmask", false, "show the new values of masked cells in clear, to a user who has that right")
	approve := a.onRequest("approve", "Approve somebody else's request, and make its change", true, func(ctx context.Context, requests approval.Requests, id int64) error {
		batches, err := requests.Approve(ctx, id, note)
		if err == nil && len(batches) == 1 && batches[0].Status == control.Undone {
			return a.show(a.batchTable(batches...))
		}
		return a.report(batches, err)
	})
	decline := a.onRequest("decline", "Decline a request, or withdraw one's own", true, func(ctx context.Context, requests approval.Requests, id int64) error {
		request, err := requests.Decline(ctx, id, note)
		if err != nil {
			return err
		}
		return a.show(a.approvalTable(request))
	})
	for _, cmd := range []*cobra.Command{approve, decline} {
		cmd.Flags().StringVar(&note, "note", "", "the `reason`, kept with the request")
	}
	return group("approvals", "List and decide the changes that wait for a second person", a.personal(list), show, approve, decline)
}

func (a *cli) onRequest(name, short string, needsLogin bool, run func(context.Context, approval.Requests, int64) error) *cobra.Command {
	return a.personal(&cobra.Command{Use: name + " REQUEST", Short: short, Args: cobra.ExactArgs(1), RunE: a.opened(func(ctx context.Context, args []string) error {
		id, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return project.AsUsage(approval.ErrNotFound)
		}
		requests, err := a.requests(ctx, needsLogin)
		if err != nil {
			return err
		}
		return run(ctx, requests, id)
	})})
}

// requests are those of the user who logs in. Without a login, one may look at all, as with any other command.
func (a *cli) requests(ctx context.Context, needsLogin bool) (r approval.Requests, err error) {
	r = approval.Requests{Project: a.project, Control: a.stores.Control, Loader: a.app.Loader}
	if r.Who = (access.Identity{Name: actor(), Address: commandLine, Rights: control.Rights{Roles: []string{access.Operator}}}); needsLogin || a.loggingIn() {
		r.Who, err = a.logIn(ctx)
	}
	return r, err
}

// divert makes a request of a change that needs approval, shows it, and gives errRequested. It gives nil for a change that can go ahead.
func (a *cli) divert(ctx context.Context, action approval.Action) error {
	if needed := a.project.NeedsApproval(action.Kind()); !needed && a.as != "" {
		return project.Usage("approval.not_needed")
	} else if !needed {
		return nil
	}
	requests, err := a.requests(ctx, true)
	if err != nil {
		return err
	}
	request, err := requests.Ask(ctx, action)
	if request == nil {
		return err
	} else if err := a.showRequest(request); err != nil {
		return err
	}
	a.say("approval.requested", "request", request.ID)
	a.hint(fmt.Sprintf("approvals approve %d --as USER", request.ID), "hint.approve")
	return errRequested
}

// divertBatch is divert for a release or an undo.
func (a *cli) divertBatch(ctx context.Context, action approval.Action) error {
	batch, err := a.stores.Control.Batch(ctx, action.Batch)
	if err != nil {
		return err
	}
	action.Feed = batch.Feed
	return a.divert(ctx, action)
}

func (a *cli) approvalTable(requests ...*control.Approval) *export.Table {
	table := &export.Table{Columns: export.Columns("id", "action", "feed", "state", "requested_by", "requested_at", "decided_by", "summary", "expires_at", "decided_at", "note", "batches")}
	for _, r := range requests {
		table.Add(export.Int(r.ID), export.Text(r.Action), export.Text(r.Feed), export.Text(string(r.State)), export.Text(r.RequestedBy), a.moment(&r.RequestedAt),
			export.TextOrNull(r.DecidedBy), export.Text(a.reword(r.Effect.Summary)), a.moment(&r.ExpiresAt), a.moment(r.DecidedAt), export.TextOrNull(r.Note), export.List(r.Batches))
	}
	if !a.json {
		keepColumns(table, 8)
	}
	return table
}

func (a *cli) showRequest(r *control.Approval) error {
	table := a.approvalTable(r)
	if a.json {
		changes := make([]*control.Difference, len(r.Effect.Rows))
		for i := range changes {
			changes[i] = &r.Effect.Rows[i]
		}
		table.Columns, table.Rows[0] = append(table.Columns, export.Columns("changes", "total")...), append(table.Rows[0], export.List(changes), export.Int(r.Effect.Total))
		return a.show(table)
	}
	keepColumns(table, 7)
	err := a.show(table)
	a.printf("")
	a.printLines(a.reword(r.Effect.Summary))
	if r.Note != "" {
		a.printf("%s: %s", r.DecidedBy, r.Note)
	}
	if len(r.Effect.Rows) == 0 {
		return err
	}
	changes := &export.Table{Columns: export.Columns("key", "before", "after")}
	for _, row := range r.Effect.Rows {
		changes.Add(export.Text(row.Key), export.Text(spelledCells(row.Before)), export.Text(spelledCells(row.After)))
	}
	if more := r.Effect.Total - int64(len(changes.Rows)); more > 0 {
		defer a.print("name.and_more", "count", more)
	}
	return errors.Join(err, a.show(changes, "key", "before", "after"))
}

func spelledCells(cells map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		pairs = append(pairs, name+"="+cells[name])
	}
	return strings.Join(pairs, "; ")
}

func (a *cli) saveRequestFile(ctx context.Context, requests approval.Requests, id int64, path string) error {
	_, content, err := requests.File(ctx, id)
	if err != nil {
		return err
	}
	return export.WriteFile(a.inProject(path), func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}
