package console

import (
	"slices"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/service"
)

type tokensView struct {
	Tokens    []service.Token
	Grantable grantable
	// Issued was made by this very request, and can never be shown again.
	Issued *service.Token
}

// listTokens shows the user's own on the page "account", and else all that an admin looks after.
func (r *request) listTokens(page string, issued *service.Token) error {
	tokens, err := r.user.Tokens.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	r.preset("days", "365")
	others := func(t service.Token) bool { return page == "account" && t.User != r.user.Who.User }
	return r.show(page, tokensView{slices.DeleteFunc(tokens.Data, others), r.grantable(), issued})
}

func showAccount(r *request) error { return r.listTokens("account", nil) }

func showTokens(r *request) error {
	if err := r.user.Need(access.Admin); err != nil {
		return err
	}
	return r.listTokens("tokens", nil)
}

func issueToken(r *request) error { return r.issue("tokens", "") }

func issueOwnToken(r *request) error { return r.issue("account", r.user.Who.User) }

func (r *request) issue(page, owner string) (err error) {
	asked := service.TokenRequest{Name: r.word("name"), User: owner}
	if asked.Rights, err = r.rights(); err != nil {
		return err
	} else if asked.Days, err = r.number("days"); err != nil {
		return err
	}
	token, err := r.user.Tokens.Issue(r.ctx, asked)
	if err != nil {
		return err
	}
	clear(r.form)
	r.once = true
	return r.listTokens(page, token)
}

func revokeToken(r *request) error {
	id, err := r.number("id")
	if err != nil {
		return err
	} else if err := r.user.Tokens.Revoke(r.ctx, int64(id)); err != nil {
		return err
	}
	return r.done(r.t("The token is revoked."))
}
