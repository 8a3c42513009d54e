package main

import (
	"cmp"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/migrations"
)

// stampedCommit is set by `make build`, since Go leaves the commit out under -buildvcs=false.
var stampedCommit string

func init() { register((*cli).versionCommand) }

func (a *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Name this build's commit, and the formats in which it keeps the stores", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			build, _ := debug.ReadBuildInfo() // every module build has it
			table := &export.Table{Columns: export.Columns("commit", "postgres_format", "clickhouse_format", "go")}
			table.Add(export.Text(cmp.Or(stampedCommit, commitOf(build))),
				export.Int(int64(migrations.Format("postgres"))), export.Int(int64(migrations.Format("clickhouse"))), export.Text(build.GoVersion))
			return a.show(table)
		},
	}
}

// commitOf is what Go recorded: the commit of a clone, or the commit or tag that `go install` fetched.
func commitOf(build *debug.BuildInfo) string {
	settings := map[string]string{}
	for _, setting := range build.Settings {
		settings[setting.Key] = setting.Value
	}
	commit := settings["vcs.revision"]
	if settings["vcs.modified"] == "true" {
		return commit + "-dirty"
	} else if commit != "" {
		return commit
	}
	if commit, err := module.PseudoVersionRev(build.Main.Version); err == nil {
		return commit
	} else if build.Main.Version == "(devel)" {
		return "unknown"
	}
	return build.Main.Version
}
