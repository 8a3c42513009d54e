package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/operate/approval"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).undoCommand) }

func (a *cli) undoCommand() *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   "undo BATCH",
		Short: "Take a published batch back, as if it had never run",
		Args:  cobra.ExactArgs(1),
		RunE: a.onBatch(func(ctx context.Context, id int64) (*control.Batch, error) {
			if err := a.divertBatch(ctx, approval.Action{Name: approval.Undo, Batch: id, File: file}); err != nil {
				return nil, err
			}
			batch, err := a.app.Loader.Undo(ctx, id, file)
			if err == nil && batch.Status == control.Published {
				a.say("batch.file_undone", "file", file, "batch", id)
			}
			return batch, err
		}),
	}
	cmd.Flags().StringVar(&file, "file", "", "undo only this `file` of the batch")
	return a.personal(cmd)
}
