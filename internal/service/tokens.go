package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/store/control"
)

// Token is the right of a program to use the API.
type Token struct {
	Token string `json:"token,omitempty" doc:"Shown only when it is made."`
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	User  string `json:"user"`
	control.Rights
	CreatedBy string     `json:"created_by"`
	ExpiresAt *time.Time `json:"expires_at"`
	Revoked   bool       `json:"revoked"`
	Expired   bool       `json:"expired"`
}

func (a Tokens) tokenOf(t *control.Token) Token {
	return Token{"", t.ID, t.Name, t.Owner, t.Rights, t.CreatedBy, a.r.local(&t.ExpiresAt), access.Revoked(t), !time.Now().Before(t.ExpiresAt)}
}

// tokens are those that the user looks after: a user its own, and an admin all that lie within its rights.
func (a Tokens) tokens(ctx context.Context) (tokens []Token, err error) {
	if err := a.r.Need(access.Admin); err != nil && a.r.Who.User == "" {
		return nil, err
	}
	found, err := a.r.control.Tokens(ctx, "")
	for _, t := range found {
		if a.r.Who.Has(access.Admin) && a.r.Who.Covers(t.Rights) || t.Owner != "" && t.Owner == a.r.Who.User {
			tokens = append(tokens, a.tokenOf(t))
		}
	}
	return tokens, err
}

// List lists those that the user looks after.
func (a Tokens) List(ctx context.Context, page *Page) (*List[Token], error) {
	tokens, err := a.tokens(ctx)
	if err != nil {
		return nil, err
	}
	return pageOf(tokens, page)
}

// TokenRequest asks for a token.
type TokenRequest struct {
	control.Rights
	Name string `json:"name,omitempty" doc:"One that no token has had."`
	User string `json:"user,omitempty" doc:"Whose it is. It takes that user's limits, and ends when the user is disabled, gets a new password or loses a right that it has. So it does with the user who makes it."`
	Days int    `json:"days,omitempty" minimum:"0" maximum:"36500" doc:"How long it is good for. The default is 365."`
}

// Issue makes a token. A user who is logged in may make one of its own, and an admin any.
func (a Tokens) Issue(ctx context.Context, r TokenRequest) (*Token, error) {
	if own := r.User != "" && r.User == a.r.Who.User; !own && !a.r.Who.Has(access.Admin) {
		return nil, a.r.Need(access.Admin)
	} else if !own && !a.r.granted.Covers(r.Rights) {
		return nil, errBeyond
	}
	t := &control.Token{Name: r.Name, Rights: r.Rights, Owner: r.User, CreatedBy: a.r.Who.Name, Makers: a.r.Who.Behind, Ancestors: a.r.Who.Tokens,
		ExpiresAt: time.Now().AddDate(0, 0, min(36500, cmp.Or(r.Days, 365)))}
	var text string
	err := a.r.change(ctx, "create token", cmp.Or(r.Name, r.User), described(r.Rights), func(ctx context.Context) (err error) {
		text, err = access.Issue(ctx, a.r.Project, a.r.control, t)
		return err
	})
	made := a.tokenOf(t)
	made.Token, made.Revoked = text, false
	return &made, err
}

// Revoke ends one at once.
func (a Tokens) Revoke(ctx context.Context, id int64) error {
	tokens, err := a.tokens(ctx)
	at := slices.IndexFunc(tokens, func(t Token) bool { return t.ID == id })
	if err != nil || at < 0 {
		return cmp.Or(err, notFound("request.token_not_found", "token", id))
	}
	return a.r.change(ctx, "revoke token", tokens[at].Name, fmt.Sprint("id ", id), func(ctx context.Context) error { return a.r.control.RevokeToken(ctx, id) })
}
