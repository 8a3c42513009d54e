package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/approval"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/query"
)

func init() { register((*cli).dictCommand) }

func (a *cli) dictCommand() *cobra.Command {
	return group("dict", "Read and edit dictionaries",
		&cobra.Command{Use: "list", Short: "List the dictionaries", Args: cobra.NoArgs, RunE: a.opened(a.listDictionaries)},
		&cobra.Command{Use: "show NAME [COLUMN=VALUE…]", Short: "Show the entries", Args: cobra.MinimumNArgs(1), RunE: a.onDictionary(a.showEntries)},
		&cobra.Command{Use: "edits NAME", Short: "List the edits in force", Args: cobra.ExactArgs(1), RunE: a.onDictionary(a.listEdits)},
		a.editCommand(layers.SetEntry, "COLUMN=VALUE…", "Add or change an entry, whatever the source says of it"),
		a.editCommand(layers.RemoveEntry, "KEY=VALUE…", "Take an entry out, whatever the source says of it"),
		a.editCommand(layers.ResetEntry, "[KEY=VALUE…]", "Drop an entry's edit, or all edits, so that the source counts again"),
		a.dictHistoryCommand(), a.dictDiffCommand())
}

func (a *cli) onDictionary(run func(context.Context, *project.Feed, []string) error) func(*cobra.Command, []string) error {
	return a.onFeed(func(ctx context.Context, feed *project.Feed, rest []string) error {
		if !feed.Dictionary {
			return project.Usage("dictionary.is_a_feed", "name", feed.Name)
		}
		return run(ctx, feed, rest)
	})
}

func (a *cli) listDictionaries(ctx context.Context, _ []string) error {
	dictionaries := slices.DeleteFunc(slices.Clone(a.project.Feeds), func(feed *project.Feed) bool { return !feed.Dictionary })
	table := &export.Table{Columns: export.Columns("name", "key", "entries", "version", "edits", "held_batch")}
	for _, d := range dictionaries {
		contents, err := a.app.Loader.Feeds.Reader.Published(ctx, d)
		if err != nil {
			return err
		}
		entries, err := a.stores.Warehouse.Count(ctx, contents.Rows())
		if err != nil {
			return err
		}
		edits, err := a.app.Loader.Feeds.Reader.Edits(ctx, d)
		if err != nil {
			return err
		}
		held, err := a.stores.Control.Batches(ctx, control.BatchFilter{Feed: d.Name, Status: control.Held, Last: 1})
		if err != nil {
			return err
		}
		var heldID export.Value
		if len(held) > 0 {
			heldID = export.Int(held[0].ID)
		}
		table.Add(export.Text(d.Name), export.Text(strings.Join(d.Key, ", ")), export.Int(entries), export.Int(contents.Mark), export.Int(len(edits)), heldID)
	}
	return a.show(table)
}

func (a *cli) showEntries(ctx context.Context, d *project.Feed, args []string) error {
	values, err := project.Conditions(args)
	if err != nil {
		return err
	}
	return a.app.Loader.Rows.ListRows(ctx, d, query.RowFilter{Values: values}, a.output())
}

func (a *cli) listEdits(ctx context.Context, d *project.Feed, _ []string) error {
	edits, err := a.app.Loader.Feeds.Reader.Edits(ctx, d)
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("edit", "values", "by")}
	for _, edit := range edits {
		how, values := layers.SetEntry, export.Object(edit.Cells)
		if edit.Removed {
			how = layers.RemoveEntry
		}
		if !a.json {
			values = export.Text(changedCells(d, nil, edit.Cells))
		}
		table.Add(export.Text(string(how)), values, export.Text(edit.Actor))
	}
	return a.show(table)
}

func (a *cli) editCommand(how layers.Amendment, arguments, short string) *cobra.Command {
	return a.personal(&cobra.Command{
		Use: fmt.Sprintf("%s NAME %s", how, arguments), Short: short, Args: cobra.MinimumNArgs(1),
		RunE: a.onDictionary(func(ctx context.Context, d *project.Feed, args []string) error {
			cells, err := cellsOf(args)
			if err != nil {
				return err
			} else if err := a.divert(ctx, approval.Action{Name: approval.Edit, Feed: d.Name, How: how, Cells: cells}); err != nil {
				return err
			}
			batches, err := a.app.Loader.Edit(ctx, d, how, cells, nil)
			if err := a.report(batches, err); err != nil {
				return err
			}
			for _, b := range slices.Backward(batches) {
				if b.Feed == d.Name {
					return a.printDifference(ctx, b)
				}
			}
			return nil
		}),
	})
}

func cellsOf(args []string) (map[string]string, error) {
	values, err := project.Conditions(args)
	cells := map[string]string{}
	for name, texts := range values {
		if len(texts) > 1 {
			return nil, project.Usage("dictionary.column_repeated", "column", name)
		}
		cells[name] = texts[0]
	}
	return cells, err
}
