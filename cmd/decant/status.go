package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/notify"
	"github.com/decant-etl/decant/internal/operate/status"
)

func init() { register((*cli).statusCommand) }

func (a *cli) statusCommand() *cobra.Command {
	var send bool
	cmd := &cobra.Command{
		Use: "status", Short: "The morning's look: what ran, what is late, held or failing, and what to do", Args: cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) (err error) {
			findings, whole := a.app.Status.Findings(ctx, time.Now())
			if send {
				err = errors.Join(a.tell(ctx, findings, whole), a.app.AlertTeller().Tell(ctx))
			}
			return errors.Join(a.showFindings(findings), err)
		}),
	}
	cmd.Flags().BoolVar(&send, "notify", false, "also send the notices and alerts that are new, as `serve` does")
	return cmd
}

func (a *cli) tell(ctx context.Context, findings []status.Finding, whole bool) error {
	return new(notify.Notifier).Tell(ctx, a.project, a.stores.Control, findings, whole, time.Now())
}

// showFindings spells out for people what needs care, which a table would cut short. Any such finding fails the command, but for stale rows.
func (a *cli) showFindings(findings []status.Finding) (err error) {
	table := &export.Table{Columns: export.Columns("state", "kind", "name", "at", "detail", "advice")}
	allWell := true
	for _, f := range findings {
		if f.State.NeedsAttention() {
			err = errReported
		}
		spelled := f.State.NeedsAttention() || f.State == status.Stale
		if spelled {
			allWell = false
			a.printf("%s: %s", a.heading(string(f.State)), f.Subject())
			a.printf("  %s", a.reword(f.Detail))
			if f.Advice != "" {
				a.printf("  → %s", a.reword(f.Advice))
			}
			a.printf("")
		}
		if a.json || !spelled {
			table.Add(export.Text(string(f.State)), export.Text(f.Kind), export.Text(f.Name), a.moment(&f.At), export.Text(f.Detail), export.TextOrNull(f.Advice))
		}
	}
	if allWell {
		a.print("status.all_well")
		a.printf("")
	}
	if !a.json && len(table.Rows) > 0 {
		dropIfEmpty(table, "advice")
	}
	return errors.Join(a.show(table), err)
}
