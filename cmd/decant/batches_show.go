package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// shownItems keeps each list of `batches show` short enough for the whole to fit a screen.
const shownItems = 8

func (a *cli) batchesShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show BATCH",
		Short: "Explain what became of every row of a batch",
		Args:  cobra.ExactArgs(1),
		RunE: a.opened(func(ctx context.Context, args []string) error {
			batch, err := a.numberedBatch(ctx, args[0])
			if err != nil {
				return err
			}
			if a.json {
				return a.showInFull(ctx, batch)
			}
			if err := a.explain(batch); err != nil {
				return err
			}
			return a.printDifference(ctx, batch)
		}),
	}
}

func (a *cli) showInFull(ctx context.Context, b *control.Batch) error {
	changed, err := a.stores.Control.ChangedDays(ctx, b.Feed, b.Attempt, b.Attempt)
	if err != nil {
		return err
	}
	days := make([]string, len(changed))
	for i, day := range changed {
		days[i] = day.Format(time.DateOnly)
	}
	files := make([]export.Value, len(b.Files))
	for i, file := range b.Files {
		fields := map[string]export.Value{
			"name": export.Text(file.Name), "sha256": export.Text(file.SHA256), "size": export.Int(file.Size),
			"status": export.Text(string(file.Status)), "problems": export.List(file.Details.Problems),
			"repairs": export.List(file.Details.Repairs), "notices": export.List(file.Details.Notices),
			"reshaped": export.Int(file.Details.Reshaped),
		}
		for i, value := range countValues(file.Counts) {
			fields[countNames[i]] = value
		}
		files[i] = export.Object(fields)
	}
	table := a.batchTable(b)
	table.Columns = append(table.Columns, export.Columns("actor", "feed_version", "dictionaries", "timings", "files", "changed_days", "token_users", "released_by", "held_because")...)
	table.Rows[0] = append(table.Rows[0],
		export.Text(b.Actor), export.Text(b.FeedVersion), export.Object(b.Dictionaries), export.List(b.Timings), export.List(files), export.List(days),
		export.List(b.TokenUsers), export.TextOrNull(b.ReleasedBy), export.TextOrNull(b.HeldBecause))
	return a.show(table)
}

func (a *cli) explain(b *control.Batch) error {
	a.print("batch.heading", "batch", b.ID, "feed", b.Feed, "status", b.Status, "kind", b.Kind, "actor", control.WithUsers(b.Actor, b.TokenUsers), "time", b.StartedAt.In(a.project.Zone).Format(time.DateTime))
	if b.Reason != "" {
		a.printf("  %s", a.reword(b.Reason))
	}
	if b.ReleasedBy != "" {
		a.print("batch.released", "actor", b.ReleasedBy, "time", a.moment(b.EndedAt).Text, "reason", b.HeldBecause)
	}
	if b.Status != control.Failed && b.Status != control.Running {
		a.explainRows(b)
	}
	a.printf("")
	files := slices.SortedStableFunc(slices.Values(b.Files), func(x, y *control.File) int { return cmp.Compare(y.Counts.Rejected, x.Counts.Rejected) })
	table := &export.Table{Columns: export.Columns(slices.Concat([]string{"file", "status"}, countNames[:6])...)}
	for _, file := range files[:min(len(files), shownItems)] {
		table.Add(slices.Concat([]export.Value{export.Text(file.Name), export.Text(string(file.Status))}, countValues(file.Counts)[:6])...)
	}
	if err := a.show(table); err != nil {
		return err
	}
	if len(files) > shownItems {
		a.print("batch.more_files", "files", len(files)-shownItems)
	}
	a.printf("")
	a.explainMaking(b)
	a.sayNotices(b)
	if c := b.Counts; c.Duplicate+c.Filtered+c.Rejected > 0 {
		a.hint(fmt.Sprintf("rejects list %s --batch %d", b.Feed, b.ID), "hint.rows")
	}
	if b.Status == control.Held {
		a.hint(fmt.Sprintf("batches release %d", b.ID), "hint.release")
	}
	return nil
}

func (a *cli) explainRows(b *control.Batch) {
	line := func(sign string, rows int64, text string) {
		a.printf("%2s %13s  %s", sign, humanize.Comma(rows), a.reword(text))
	}
	c := b.Counts
	a.printf("")
	var reshaped int64
	for _, file := range b.Files {
		reshaped += file.Details.Reshaped
	}
	if reshaped > 0 {
		line("", reshaped, message.Text("batch.rows_before_pivot"))
	}
	line("", c.Read, a.heading("read"))
	line("-", c.Rejected, a.heading("rejected"))
	problems := mergedProblems(b)
	for _, p := range problems[:min(len(problems), shownItems)] {
		a.printf("%16s  %9s %s: %s", "", humanize.Comma(p.Rows), strings.TrimSpace(a.heading(p.Class)+" "+p.Column), a.reword(p.Message))
	}
	if len(problems) > shownItems {
		a.printf("%28s%s", "", a.reword(message.Text("batch.more_problems", "problems", len(problems)-shownItems)))
	}
	line("-", c.Filtered, a.heading("filtered"))
	line("-", c.Duplicate, a.heading("duplicate"))
	line("-", c.Unchanged, message.Text("batch.unchanged"))
	line("=", c.Loaded, a.heading("loaded"))
	if c.Updated+c.Deleted > 0 {
		a.printf("%18s%s", "", a.reword(message.Text("batch.older_rows", "updated", humanize.Comma(c.Updated), "deleted", humanize.Comma(c.Deleted))))
	}
	repairs := map[string]int64{}
	for _, file := range b.Files {
		for _, r := range file.Details.Repairs {
			repairs[r.Column+" "+r.Repair] += r.Values
		}
	}
	if c.Repaired > 0 {
		a.printf("%18s%s", "", a.reword(message.Text("batch.repaired", "rows", humanize.Comma(c.Repaired), "repairs", listed(repairs, "%s %d"))))
	}
}

// mergedProblems sums the causes of rejection over all files, the commonest first.
func mergedProblems(b *control.Batch) (merged []control.ProblemCount) {
	for _, file := range b.Files {
		merged = control.AddProblems(merged, file.Details.Problems)
	}
	return slices.DeleteFunc(merged, func(p control.ProblemCount) bool { return p.Class == "filtered" || p.Class == "duplicate" })
}

func (a *cli) explainMaking(b *control.Batch) {
	var steps []string
	for _, timing := range b.Timings {
		steps = append(steps, fmt.Sprintf("%s %.2fs", timing.Step, timing.Seconds))
	}
	if len(steps) > 0 {
		a.print("batch.timings", "steps", strings.Join(steps, ", "))
	}
	a.print("batch.versions", "versions", strings.TrimSuffix(b.FeedVersion+", "+listed(b.Dictionaries, "%s v%d"), ", "))
}

func listed[T int64 | uint32](numbers map[string]T, format string) string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(numbers)) {
		items = append(items, fmt.Sprintf(format, name, numbers[name]))
	}
	return strings.Join(items, ", ")
}
