package main

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).tokenCommand) }

func (a *cli) tokenCommand() *cobra.Command {
	return group("token", "Give programs access to the API", a.tokenCreateCommand(),
		&cobra.Command{Use: "list", Short: "List the tokens", Args: cobra.NoArgs, RunE: a.opened(a.listTokens)},
		&cobra.Command{Use: "revoke ID", Short: "End a token at once", Args: cobra.ExactArgs(1), RunE: a.opened(func(ctx context.Context, args []string) error {
			id, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return project.Usage("access.token_id_missing")
			}
			if err := a.stores.Control.RevokeToken(ctx, id); err != nil {
				return err
			}
			return a.listTokens(ctx, nil)
		})})
}

func (a *cli) tokenCreateCommand() *cobra.Command {
	token := &control.Token{}
	var days uint16
	cmd := &cobra.Command{Use: "create --role ROLE", Short: "Make a token, and show it this once", Args: cobra.NoArgs}
	setRights := rightsFlags(cmd)
	cmd.RunE = a.opened(func(ctx context.Context, _ []string) error {
		if err := setRights(&token.Rights); err != nil {
			return err
		}
		token.CreatedBy, token.ExpiresAt = actor(), time.Now().AddDate(0, 0, int(days)).Truncate(time.Second)
		text, err := access.Issue(ctx, a.project, a.stores.Control, token)
		if err != nil {
			return err
		}
		table := &export.Table{Columns: export.Columns("token", "role", "id", "name", "expires_at")}
		table.Add(export.Text(text), rightsValues(token.Rights)[0], export.Int(token.ID), export.Text(token.Name), a.moment(&token.ExpiresAt))
		return a.show(table)
	})
	cmd.Flags().StringVar(&token.Name, "name", "", "who or what has it; no two tokens have the same")
	cmd.Flags().StringVar(&token.Owner, "user", "", "the `user` whose limits it takes, and with whom it ends")
	cmd.Flags().Uint16Var(&days, "days", 365, "how long it is good for")
	_ = cmd.MarkFlagRequired("role") // the flag exists
	return cmd
}

func (a *cli) listTokens(ctx context.Context, _ []string) error {
	tokens, err := a.stores.Control.Tokens(ctx, "")
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("id", "name", "user", "created_by", "expires_at", "revoked", "role", "feeds", "scope", "unmask")}
	for _, t := range tokens {
		table.Add(append([]export.Value{export.Int(t.ID), export.Text(t.Name), export.TextOrNull(t.Owner), export.Text(t.CreatedBy),
			a.moment(&t.ExpiresAt), export.Bool(access.Revoked(t))}, rightsValues(t.Rights)...)...)
	}
	return a.show(table)
}
