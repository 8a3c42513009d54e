package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).auditCommand) }

// commandLine stands in the trail for a client's address.
const commandLine = "command line"

// onlyRead are the commands that change nothing and show no reject. Every other is audited, and so is one of these that writes a file.
var onlyRead = []string{
	"validate", "plan", "status", "days", "quality", "alerts", "approvals list", "audit", "sql", "batches", "batches list", "batches show", "batches changes", "dict list", "dict show", "dict edits", "dict history", "dict diff",
	"kpi query", "kpi history", "jobs list", "jobs show", "jobs logs", "model list", "report list", "archive list", "backup list", "token list", "user list",
	"standard list", "standard show", "standard status", "standard definitions",
}

func (a *cli) audit(cmd *cobra.Command, args []string) error {
	action := strings.TrimPrefix(cmd.CommandPath(), "decant ")
	if slices.Contains(onlyRead, action) && !cmd.Flags().Changed("out") && !cmd.Flags().Changed("format") {
		return nil
	}
	var flags []string
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if cmd.Root().PersistentFlags().Lookup(flag.Name) == nil {
			flags = append(flags, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	// A cell's value may be one that is to be masked, and the dictionary's history has the others.
	subject := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.Contains(arg, "=") })
	return a.stores.Control.Audit(cmd.Context(), control.AuditEntry{
		Actor: actor(), Address: commandLine, Action: action, Subject: strings.Join(subject, " "), Detail: strings.Join(flags, " "),
	})
}

func (a *cli) auditCommand() *cobra.Command {
	var filter control.AuditFilter
	var last uint32
	cmd := &cobra.Command{
		Use: "audit", Short: "List who changed, exported or looked at what", Args: cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			filter.Last = int(last)
			entries, err := a.stores.Control.AuditTrail(ctx, filter)
			if err != nil {
				return err
			}
			table := &export.Table{Columns: export.Columns("id", "at", "actor", "address", "action", "subject", "detail", "token_users")}
			for _, e := range slices.Backward(entries) {
				table.Add(export.Int(e.ID), a.moment(&e.At), export.Text(e.Actor), export.Text(e.Address), export.Text(e.Action), export.Text(e.Subject), export.Text(e.Detail), a.list(e.TokenUsers))
			}
			return a.show(table)
		}),
	}
	cmd.Flags().StringVar(&filter.Actor, "actor", "", "only the entries of this `name`")
	cmd.Flags().StringVar(&filter.Action, "action", "", "only the actions that begin with this `text`")
	cmd.Flags().Uint32Var(&last, "last", screenRows, "list the last `N` entries; 0 for all")
	return cmd
}
