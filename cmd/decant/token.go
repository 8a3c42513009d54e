package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*app).tokenCommand) }

func (a *app) tokenCommand() *cobra.Command {
	return group("token", "Give programs access to the API", a.tokenCreateCommand(),
		&cobra.Command{Use: "list", Short: "List the tokens", Args: cobra.NoArgs, RunE: a.opened(a.listTokens)},
		&cobra.Command{Use: "revoke ID", Short: "End a token at once", Args: cobra.ExactArgs(1), RunE: a.opened(func(ctx context.Context, args []string) error {
			id, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return project.UsageError("give the token's id, which `decant token list` shows")
			}
			if err := a.stores.Control.RevokeToken(ctx, id); err != nil {
				return err
			}
			return a.listTokens(ctx, nil)
		})})
}

func (a *app) tokenCreateCommand() *cobra.Command {
	token := &control.Token{}
	var days uint16
	cmd := &cobra.Command{
		Use: "create --role ROLE", Short: "Make a token, and show it this once", Args: cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			if _, err := a.feeds(token.Feeds); err != nil {
				return err
			}
			token.CreatedBy, token.ExpiresAt = actor(), time.Now().AddDate(0, 0, int(days)).Truncate(time.Second)
			token.Name = cmp.Or(token.Name, fmt.Sprintf("%s-%.6s", token.Role, strings.ToLower(rand.Text())))
			text, err := access.Issue(ctx, a.stores.Control, token)
			if err != nil {
				return err
			}
			table := &export.Table{Columns: export.Columns("token", "role", "id", "name", "expires_at")}
			table.Add(export.Text(text), export.Text(token.Role), export.Int(token.ID), export.Text(token.Name), export.Time(token.ExpiresAt, a.project.Zone))
			return a.show(table)
		}),
	}
	cmd.Flags().StringVar(&token.Role, "role", "", "what it may do: sender")
	cmd.Flags().StringVar(&token.Name, "name", "", "who has it")
	cmd.Flags().StringSliceVar(&token.Feeds, "feed", nil, "limit it to these `feeds`")
	cmd.Flags().Uint16Var(&days, "days", 365, "how long it is good for")
	_ = cmd.MarkFlagRequired("role") // the flag exists
	return cmd
}

func (a *app) listTokens(ctx context.Context, _ []string) error {
	tokens, err := a.stores.Control.Tokens(ctx, "")
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("id", "name", "role", "feeds", "created_by", "expires_at", "revoked")}
	for _, t := range tokens {
		table.Add(export.Int(t.ID), export.Text(t.Name), export.Text(t.Role), export.List(t.Feeds), export.Text(t.CreatedBy),
			export.Time(t.ExpiresAt, a.project.Zone), export.Bool(t.RevokedAt != nil))
	}
	return a.show(table)
}
