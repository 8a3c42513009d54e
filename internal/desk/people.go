package desk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/control"
)

// LogIn gives the secret of a new session.
func (d *Desk) LogIn(ctx context.Context, name, password, address string) (string, error) {
	if d.Server.Stores() == nil {
		return "", ErrStarting
	}
	return d.door.LogIn(ctx, d.Server.Stores().Control, name, password, address)
}

// Session finds who has a session.
func (d *Desk) Session(ctx context.Context, secret string) (access.Identity, error) {
	if d.Server.Stores() == nil {
		return access.Identity{}, ErrStarting
	}
	return access.Session(ctx, d.Server.Stores().Control, secret)
}

// LogOut ends the visitor's session.
func (v *Visit) LogOut(ctx context.Context, secret string) error {
	return v.change(ctx, "logout", "", "", func(ctx context.Context) error { return access.LogOut(ctx, v.control, secret) })
}

// ChangePassword is for the visitor's own. It ends all of the visitor's sessions.
func (v *Visit) ChangePassword(ctx context.Context, old, password string) error {
	user, err := v.desk.door.Verify(ctx, v.control, v.Who.User, old, v.Who.Address)
	if err != nil || password == "" {
		return cmp.Or(err, invalid("password", "give the new password"))
	}
	return v.change(ctx, "change password", user.Name, "", func(ctx context.Context) error { return access.Save(ctx, v.Project, v.control, user, password) })
}

// User is a person who logs in to the console.
type User struct {
	Name string `json:"name"`
	control.Rights
	Disabled  bool       `json:"disabled"`
	CreatedBy string     `json:"created_by"`
	CreatedAt *time.Time `json:"created_at"`
}

func (v *Visit) userOf(u *control.User) User {
	return User{u.Name, u.Rights, u.Disabled, u.CreatedBy, v.local(&u.CreatedAt)}
}

// Users lists those whose rights lie within the visitor's.
func (v *Visit) Users(ctx context.Context, page *Page) (*List[User], error) {
	if err := v.Need(access.Admin); err != nil {
		return nil, err
	}
	found, err := v.control.Users(ctx)
	if err != nil {
		return nil, err
	}
	var users []User
	for _, u := range found {
		if v.Who.Covers(u.Rights) {
			users = append(users, v.userOf(u))
		}
	}
	return pageOf(users, page)
}

// UserChange is all that a user is to be.
type UserChange struct {
	control.Rights
	Password string `json:"password,omitempty" doc:"At least 10 characters. Left out, the old one stays."`
	Disabled bool   `json:"disabled,omitempty" doc:"Ends the user's logins and tokens."`
}

const errBeyond = Forbidden("these rights reach further than your own")

// SaveUser adds or changes a user. Users are disabled and never deleted, so that the trail's names stay theirs.
func (v *Visit) SaveUser(ctx context.Context, name string, c UserChange) (*User, error) {
	if err := v.Need(access.Admin); err != nil {
		return nil, err
	}
	user, err := v.control.User(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case !v.Who.Covers(c.Rights) || user != nil && !v.Who.Covers(user.Rights):
		return nil, errBeyond
	case name == v.Who.User && (c.Disabled || !slices.Contains(c.Roles, access.Admin)):
		return nil, invalid("roles", "you cannot shut yourself out; another admin can")
	case user == nil:
		user = &control.User{Name: name, CreatedBy: v.Who.Name}
	}
	user.Rights, user.Disabled = c.Rights, c.Disabled
	err = v.change(ctx, "save user", name, fmt.Sprintf("%s, disabled: %t, new password: %t", described(c.Rights), c.Disabled, c.Password != ""),
		func(ctx context.Context) error { return access.Save(ctx, v.Project, v.control, user, c.Password) })
	return new(v.userOf(user)), err
}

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

func (v *Visit) tokenOf(t *control.Token, text string) Token {
	return Token{text, t.ID, t.Name, t.Owner, t.Rights, t.CreatedBy, v.local(&t.ExpiresAt), t.RevokedAt != nil}
}

// tokens are those that the visitor looks after: a user its own, and an admin all that lie within its rights.
func (v *Visit) tokens(ctx context.Context) (tokens []Token, err error) {
	if err := v.Need(access.Admin); err != nil && v.Who.User == "" {
		return nil, err
	}
	found, err := v.control.Tokens(ctx, "")
	for _, t := range found {
		if v.Who.Has(access.Admin) && v.Who.Covers(t.Rights) || t.Owner != "" && t.Owner == v.Who.User {
			tokens = append(tokens, v.tokenOf(t, ""))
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
	Name string `json:"name,omitempty"`
	User string `json:"user,omitempty" doc:"Whose it is. It takes that user's limits, and ends when the user is disabled or loses a right that it has."`
	Days int    `json:"days,omitempty" minimum:"0" maximum:"36500" doc:"How long it is good for. The default is 365."`
}

// IssueToken makes a token. A user who is logged in may make one of its own, and an admin any.
func (v *Visit) IssueToken(ctx context.Context, r TokenRequest) (*Token, error) {
	if own := r.User != "" && r.User == v.Who.User; !own && !v.Who.Has(access.Admin) {
		return nil, v.Need(access.Admin)
	} else if !own && !v.Who.Covers(r.Rights) {
		return nil, errBeyond
	}
	t := &control.Token{Name: r.Name, Rights: r.Rights, Owner: r.User, CreatedBy: v.Who.Name, ExpiresAt: time.Now().AddDate(0, 0, min(36500, cmp.Or(r.Days, 365)))}
	var text string
	err := v.change(ctx, "create token", cmp.Or(r.Name, r.User), described(r.Rights), func(ctx context.Context) (err error) {
		text, err = access.Issue(ctx, v.Project, v.control, t)
		return err
	})
	return new(v.tokenOf(t, text)), err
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

// AuditQuery narrows the audit trail.
type AuditQuery struct {
	Actor  string `query:"actor"`
	Action string `query:"action" doc:"How it begins, such as export or view rejects."`
	From   string `query:"from" doc:"The first day."`
	To     string `query:"to" doc:"The last day, included."`
	Page
}

// AuditTrail lists the newest first.
func (v *Visit) AuditTrail(ctx context.Context, q *AuditQuery) (list *List[control.AuditEntry], err error) {
	filter := control.AuditFilter{Actor: q.Actor, Action: q.Action, Last: q.size() + 1}
	if err := v.needUnlimited(access.Admin); err != nil {
		return nil, err
	} else if filter.Before, err = q.number(); err != nil {
		return nil, err
	} else if filter.From, filter.To, err = v.days("", q.From, q.To); err != nil {
		return nil, err
	}
	entries, err := v.control.AuditTrail(ctx, filter)
	for i := range entries {
		entries[i].At = *v.local(&entries[i].At)
	}
	return fetched(entries, &q.Page, func(last control.AuditEntry) int64 { return last.ID }), err
}
