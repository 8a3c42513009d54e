package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/examples"
	"github.com/decant-etl/decant/internal/export"
)

func init() { register((*app).initCommand) }

func (a *app) initCommand() *cobra.Command {
	var example string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Start a project in this folder",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			files, err := examples.Create(a.dir, example, time.Now())
			if err != nil {
				return err
			}
			table := &export.Table{Columns: export.Columns("created")}
			for _, file := range files {
				table.Add(export.Text(file))
			}
			defer a.hint("run", "load it")
			return a.show(table)
		},
	}
	cmd.Flags().StringVar(&example, "example", examples.Starter, "the `example` to start from: "+strings.Join(examples.Names(), ", "))
	return cmd
}
