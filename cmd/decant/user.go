package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).userCommand) }

func (a *cli) userCommand() *cobra.Command {
	return group("user", "Give people access to the console", a.userSaveCommand(true), a.userSaveCommand(false),
		&cobra.Command{Use: "remove NAME", Short: "Remove a user, with all logins and tokens", Args: cobra.ExactArgs(1), RunE: a.opened(func(ctx context.Context, names []string) error {
			user, err := access.Find(ctx, a.stores.Control, names[0])
			if err != nil {
				return err
			} else if err := a.stores.Control.RemoveUser(ctx, user.Name); err != nil {
				return err
			}
			return a.show(&export.Table{Columns: export.Columns("removed"), Rows: [][]export.Value{{export.Text(user.Name)}}})
		})},
		&cobra.Command{Use: "list", Short: "List the users", Args: cobra.NoArgs, RunE: a.opened(func(ctx context.Context, _ []string) error {
			users, err := a.stores.Control.Users(ctx)
			if err != nil {
				return err
			}
			return a.show(userTable(users...))
		})})
}

func (a *cli) userSaveCommand(fresh bool) *cobra.Command {
	cmd := &cobra.Command{Use: "change NAME", Short: "Change a user's rights or password, or disable the user", Args: cobra.ExactArgs(1)}
	setRights := rightsFlags(cmd)
	typed := cmd.Flags().Bool("password-stdin", false, "read the password from standard input")
	generate, disabled := fresh, false
	if fresh {
		cmd.Use, cmd.Short = "add NAME --role ROLE", "Add a user, and show the generated password this once"
		_ = cmd.MarkFlagRequired("role") // the flag exists
	} else {
		cmd.Flags().BoolVar(&generate, "reset-password", false, "generate a password, show it this once, and end the user's logins and tokens")
		cmd.Flags().BoolVar(&disabled, "disabled", false, "end the user's logins and tokens; --disabled=false lets the user log in again")
	}
	cmd.RunE = a.opened(func(ctx context.Context, names []string) (err error) {
		user, password := &control.User{Name: names[0], CreatedBy: actor()}, ""
		if !fresh {
			if user, err = access.Find(ctx, a.stores.Control, names[0]); err != nil {
				return err
			}
		}
		if err := setRights(&user.Rights); err != nil {
			return err
		} else if cmd.Flags().Changed("disabled") {
			user.Disabled = disabled
		}
		if *typed {
			line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // the last line may have no end
			if password = strings.TrimRight(line, "\r\n"); password == "" {
				return project.Usage("access.no_password_on_stdin")
			}
		} else if generate {
			password = newPassword()
		}
		if err := access.Save(ctx, a.project, a.stores.Control, user, password); err != nil {
			return err
		}
		table := userTable(user)
		if generate && !*typed {
			table.Columns, table.Rows[0] = append(table.Columns, export.Column{Name: "password"}), append(table.Rows[0], export.Text(password))
		}
		return a.show(table)
	})
	return cmd
}

// newPassword has 80 random bits.
func newPassword() string { return strings.ToLower(rand.Text()[:16]) }

func userTable(users ...*control.User) *export.Table {
	table := &export.Table{Columns: export.Columns("name", "source", "disabled", "role", "feeds", "scope", "unmask", "state")}
	for _, u := range users {
		row := append([]export.Value{export.Text(u.Name), export.Text(cmp.Or(u.Source, access.SourceLocal)), export.Bool(u.Disabled)}, rightsValues(u.Rights)...)
		table.Add(append(row, export.Text(access.StateOf(u)))...)
	}
	return table
}
