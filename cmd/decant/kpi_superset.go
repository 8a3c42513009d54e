package main

import (
	"context"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/kpi/superset"
)

func (a *cli) kpiSupersetCommand() *cobra.Command {
	var file, address string
	cmd := &cobra.Command{
		Use:   "superset",
		Short: "Write the file from which Apache Superset imports a dataset for each KPI",
		Args:  cobra.NoArgs,
		RunE:  a.withProject(func(context.Context, []string) error { return a.writeSupersetBundle(file, address) }),
	}
	cmd.Flags().StringVar(&file, "out", "superset.zip", "the `file` to write")
	cmd.Flags().StringVar(&address, "clickhouse", superset.ComposeURL, "the account and the HTTP `address` of ClickHouse, as Superset reaches it")
	return cmd
}

func (a *cli) writeSupersetBundle(file, address string) error {
	server, err := superset.ParseServer(address)
	switch {
	case err != nil:
		return err
	case filepath.Ext(file) != ".zip":
		return project.Usage("superset.not_zip")
	case len(a.project.KPIs) == 0:
		return project.Usage("superset.no_kpis")
	}
	metrics := kpi.Metrics(a.project)
	if err := export.WriteFile(a.project.Path(file), func(out io.Writer) error { return superset.Write(out, a.project, metrics, server) }); err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("dataset", "measure", "included", "reason")}
	for _, k := range a.project.KPIs {
		for _, m := range metrics[k] {
			var reason export.Value
			if m.LeftOut != nil {
				reason = export.Text(m.LeftOut.Error())
			}
			table.Add(export.Text(k.View()), export.Text(m.Name), export.Bool(m.LeftOut == nil), reason)
		}
	}
	defer a.say("superset.written", "file", file, "account", server.Account)
	return a.show(table)
}
