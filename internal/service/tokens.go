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
}

func (v *Visit) tokenOf(t *control.Token) Token {
	return Token{"", t.ID, t.Name, t.Owner, t.Rights, t.CreatedBy, v.local(&t.ExpiresAt), access.Revoked(t)}
}

// tokens are those that the visitor looks after: a user its own, and an admin all that lie within its rights.
func (v *Visit) tokens(ctx context.Context) (tokens []Token, err error) {
	if err := v.Need(access.Admin); err != nil && v.Who.User == "" {
		return nil, err
	}
	found, err := v.control.Tokens(ctx, "")
	for _, t := range found {
		if v.Who.Has(access.Admin) && v.Who.Covers(t.Rights) || t.Owner != "" && t.Owner == v.Who.User {
			tokens = append(tokens, v.tokenOf(t))
		}
	}
	return tokens, err
}

// Tokens lists those that the visitor looks after.
func (v *Visit) Tokens(ctx context.Context, page *Page) (*List[Token], error) {
	tokens, err := v.tokens(ctx)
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

// IssueToken makes a token. A user who is logged in may make one of its own, and an admin any.
func (v *Visit) IssueToken(ctx context.Context, r TokenRequest) (*Token, error) {
	if own := r.User != "" && r.User == v.Who.User; !own && !v.Who.Has(access.Admin) {
		return nil, v.Need(access.Admin)
	} else if !own && !v.Who.Covers(r.Rights) {
		return nil, errBeyond
	}
	t := &control.Token{Name: r.Name, Rights: r.Rights, Owner: r.User, CreatedBy: v.Who.Name, Makers: v.Who.Behind, Ancestors: v.Who.Tokens,
		ExpiresAt: time.Now().AddDate(0, 0, min(36500, cmp.Or(r.Days, 365)))}
	var text string
	err := v.change(ctx, "create token", cmp.Or(r.Name, r.User), described(r.Rights), func(ctx context.Context) (err error) {
		text, err = access.Issue(ctx, v.Project, v.control, t)
		return err
	})
	made := v.tokenOf(t)
	made.Token, made.Revoked = text, false
	return &made, err
}

// RevokeToken ends one at once.
func (v *Visit) RevokeToken(ctx context.Context, id int64) error {
	tokens, err := v.tokens(ctx)
	at := slices.IndexFunc(tokens, func(t Token) bool { return t.ID == id })
	if err != nil || at < 0 {
		return cmp.Or(err, error(NotFound(fmt.Sprint("you look after no token ", id))))
	}
	return v.change(ctx, "revoke token", tokens[at].Name, fmt.Sprint("id ", id), func(ctx context.Context) error { return v.control.RevokeToken(ctx, id) })
}
