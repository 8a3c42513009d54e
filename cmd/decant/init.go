package main

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/examples"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).initCommand) }

func (a *cli) initCommand() *cobra.Command {
	var example string
	var header bool
	var from fileToProfile
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Start a project in this folder, or write a first feed from a file",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("header") {
				from.known.HasHeader = &header
			}
			from.known.Separator = project.SeparatorText(from.known.Separator)
			if strings.ContainsAny(from.known.Separator, "\r\n\x00\"") {
				return project.Usage("source.separator_invalid")
			}
			if cmd.Flags().Changed("from") {
				if from.isScript() {
					return a.initFromScript(from)
				}
				return a.initFrom(cmd.Context(), from)
			}
			if slices.ContainsFunc([]string{"feed", "format", "encoding", "separator", "header", "sheet", "records"}, cmd.Flags().Changed) {
				return project.Usage("draft.flags_need_file")
			}
			return a.initExample(example)
		},
	}
	cmd.Flags().StringVar(&example, "example", examples.Starter, "the `example` to start from: "+strings.Join(examples.Names(), ", "))
	cmd.Flags().StringVar(&from.path, "from", "", "profile this `file`, and write a feed that loads it; of a .sql file, write a feed for each table")
	cmd.Flags().StringVar(&from.feed, "feed", "", "the new feed's `name`; by default the file's")
	cmd.Flags().StringVar(&from.known.Format, "format", "", "the file's `format`; by default its extension")
	cmd.Flags().StringVar(&from.known.Encoding, "encoding", "utf-8", "the file's `encoding`, such as gbk")
	cmd.Flags().StringVar(&from.known.Separator, "separator", "", "the `text` between the fields; by default it is found")
	cmd.Flags().BoolVar(&header, "header", false, "the file has a header, or with =false has none; by default its rows show it")
	cmd.Flags().StringArrayVar(&from.known.Sheet, "sheet", nil, "read only this `sheet` of a workbook")
	cmd.Flags().StringVar(&from.known.Records, "records", "", "the `path` of the records in JSON or XML")
	cmd.MarkFlagsMutuallyExclusive("example", "from")
	return cmd
}

func (a *cli) initExample(example string) error {
	now, name, whose := time.Now(), examples.DataZone, message.Text("project.zone_of_example")
	if example == examples.Starter {
		zone, err := machineZone("/etc")
		if err != nil {
			return err
		}
		now, name, whose = now.In(zone), zone.String(), message.Text("project.zone_of_machine")
	}
	files, err := examples.Create(a.dir, example, now)
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("created")}
	for _, file := range files {
		table.Add(export.Text(file))
	}
	err = a.show(table)
	a.sayZone(name, whose)
	a.hint("run", "hint.load")
	return err
}
