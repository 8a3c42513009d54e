package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).componentCommand) }

func (a *cli) componentCommand() *cobra.Command {
	return group("component", "List, test and exchange reusable definitions",
		a.componentListCommand(), a.componentShowCommand(), a.componentTestCommand(), a.componentExportCommand(), a.componentImportCommand())
}

func (a *cli) componentListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the built-in components and the project's own",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			components, err := project.Components(a.dir)
			if err != nil {
				return err
			}
			defer a.hint("component show NAME", "hint.component_parameters")
			return a.showComponents(components)
		},
	}
}

func (a *cli) showComponents(components []*project.Component) error {
	table := &export.Table{Columns: export.Columns("name", "version", "kind", "built_in", "description")}
	for _, c := range components {
		table.Add(export.Text(c.Name), export.Int(c.Version), export.Text(c.Kind), export.Bool(c.BuiltIn), export.TextOrNull(c.Description))
	}
	return a.show(table)
}

func (a *cli) componentShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show NAME",
		Short: "Show a component's parameters, definition and examples",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, names []string) error {
			components, err := project.Components(a.dir, names...)
			if err != nil {
				return err
			}
			c := components[0]
			text, err := c.Text()
			if err != nil {
				return err
			}
			folder, usage := c.Usage()
			a.printLines(fmt.Sprintf("%s\n# To use it, start a file in %s/ with:\n%s", text, folder, usage))
			if !a.json {
				return nil
			}
			return a.show(&export.Table{
				Columns: export.Columns("name", "version", "kind", "parameters", "dictionaries", "usage", "definition"),
				Rows: [][]export.Value{{
					export.Text(c.Name), export.Int(c.Version), export.Text(c.Kind), parameterList(c),
					export.List(c.Needs.Dictionaries), export.Text(usage), export.Text(string(text)),
				}},
			})
		},
	}
}

func parameterList(c *project.Component) export.Value {
	var parameters []export.Value
	for _, name := range c.ParameterNames() {
		p := c.Parameters[name]
		parameters = append(parameters, export.Object(map[string]export.Value{
			"name": export.Text(name), "type": export.Text(string(p.Type)), "required": export.Bool(p.Required()),
			"default": export.TextOrNull(p.DefaultText()), "description": export.TextOrNull(p.Description),
		}))
	}
	return export.List(parameters)
}

func (a *cli) componentTestCommand() *cobra.Command {
	var junit string
	cmd := &cobra.Command{
		Use:   "test [NAME...]",
		Short: "Run the examples of these components, or of all",
		RunE: a.opened(func(ctx context.Context, names []string) error {
			components, err := project.Components(a.dir, names...)
			var results []*control.KPITest
			for i := 0; i < len(components) && err == nil; i++ {
				var more []*control.KPITest
				more, err = a.app.KPIs.TestComponent(ctx, components[i])
				results = append(results, more...)
			}
			if err != nil {
				return err
			}
			return a.reportTests("component", results, junit)
		}),
	}
	cmd.Flags().StringVar(&junit, "junit", "", junitUsage)
	return cmd
}

func (a *cli) componentExportCommand() *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   "export NAME... --out FILE",
		Short: "Pack components, KPIs, feeds or dictionaries for another project, with the dictionaries that they need",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			text, packed, err := project.Pack(a.dir, names, func() (*project.Project, error) {
				err := a.readProject(cmd.Context())
				return a.project, err
			})
			if err != nil {
				return err
			}
			err = export.WriteFile(a.inProject(file), func(out io.Writer) error {
				_, err := out.Write(text)
				return err
			})
			if err != nil {
				return err
			}
			a.say("component.exported", "file", a.inProject(file))
			return a.showComponents(packed)
		},
	}
	cmd.Flags().StringVar(&file, "out", "", "the `file` to write, such as cash.yaml")
	_ = cmd.MarkFlagRequired("out") // the flag was just defined
	return cmd
}

func (a *cli) componentImportCommand() *cobra.Command {
	var replace bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Add the components of a pack to this project",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			components, err := project.Unpack(a.dir, a.inProject(args[0]), replace)
			if err != nil {
				return err
			}
			defer a.hint("component show "+components[0].Name, "hint.component_use")
			return a.showComponents(components)
		},
	}
	cmd.Flags().BoolVar(&replace, "replace", false, "overwrite components of the same names")
	return cmd
}
