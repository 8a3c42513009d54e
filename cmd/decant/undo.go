package main

import (
	"context"

	"github.com/spf13/cobra"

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
			batch, err := a.app.Loader.Undo(ctx, id, file)
			if err == nil && batch.Status == control.Published {
				a.say("batch.file_undone", "file", file, "batch", id)
			}
			return batch, err
		}),
	}
	cmd.Flags().StringVar(&file, "file", "", "undo only this `file` of the batch")
	return cmd
}
