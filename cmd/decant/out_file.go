package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// outFile has the flags that send a query's result to a file.
type outFile struct{ path, separator string }

func (o *outFile) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.path, "out", "", "write a `file` whose name ends in ."+strings.Join(export.FileFormats, ", ."))
	flags.StringVar(&o.separator, "separator", "", "the `text` between the values of an unload, which ends in .dat (default |)")
}

func (o outFile) given() bool { return o != outFile{} }

func (a *cli) save(to outFile, fill func(export.Writer) error) error {
	target := export.Target{Path: a.inProject(to.path), Separator: project.SeparatorText(to.separator)}
	if err := target.Check(); err != nil {
		return project.AsUsage(err)
	}
	rows, err := target.Save(fill)
	if err == nil {
		a.print("command.writing_rows", "rows", rows, "file", to.path)
	}
	return err
}
