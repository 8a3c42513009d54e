package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// rightsFlags gives a function that writes the flags which were given over some rights.
func rightsFlags(cmd *cobra.Command) func(*control.Rights) error {
	flags := cmd.Flags()
	roles := flags.StringSlice("role", nil, "the `roles`: "+strings.Join(access.Roles, ", "))
	feeds := flags.StringSlice("feed", nil, "limit it to these `feeds`")
	scope := flags.StringArray("scope", nil, "limit it to rows with `column=value`; may be repeated")
	unmask := flags.Bool("unmask", false, "let it see the masked values of rejects in clear")
	return func(r *control.Rights) (err error) {
		if flags.Changed("role") {
			r.Roles = *roles
		}
		if flags.Changed("feed") {
			r.Feeds = *feeds
		}
		if flags.Changed("unmask") {
			r.Unmask = *unmask
		}
		if flags.Changed("scope") {
			// An empty --scope takes the scope away.
			r.Scope, err = project.Conditions(slices.DeleteFunc(*scope, func(condition string) bool { return condition == "" }))
		}
		return err
	}
}

func rightsValues(r control.Rights) []export.Value {
	scope := map[string]export.Value{}
	for name, values := range r.Scope {
		scope[name] = export.List(values)
	}
	return []export.Value{export.Text(strings.Join(r.Roles, ",")), export.List(r.Feeds), export.Object(scope), export.Bool(r.Unmask)}
}
