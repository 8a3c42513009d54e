package console

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/access"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/desk"
	"github.com/decant-etl/decant/internal/project"
)

// grantable is what the controls for rights offer.
type grantable struct{ Roles, Feeds []string }

func (r *request) grantable() grantable {
	return grantable{slices.DeleteFunc(slices.Clone(access.Roles), func(role string) bool { return !r.may(role) }), r.feedNames()}
}

// rights reads those controls. A scope is typed as one COLUMN=VALUE a line.
func (r *request) rights() (control.Rights, error) {
	rights := control.Rights{Roles: r.ticks("roles"), Feeds: r.ticks("feeds"), Unmask: len(r.ticks("unmask")) > 0, Scope: map[string][]string{}}
	for line := range strings.Lines(r.typed("scope")) {
		name, value, found := strings.Cut(strings.TrimSpace(line), "=")
		if name = strings.TrimSpace(name); found {
			rights.Scope[name] = append(rights.Scope[name], strings.TrimSpace(value))
		} else if name != "" {
			return rights, project.UsageError(r.t("Write %q as COLUMN=VALUE.", name))
		}
	}
	return rights, nil
}

func (r *request) presetRights(rights control.Rights) {
	var scope []string
	for _, name := range slices.Sorted(maps.Keys(rights.Scope)) {
		for _, value := range rights.Scope[name] {
			scope = append(scope, name+"="+value)
		}
	}
	r.preset("roles", rights.Roles...)
	r.preset("feeds", rights.Feeds...)
	r.preset("scope", strings.Join(scope, "\n"))
	r.preset("unmask", fmt.Sprint(rights.Unmask))
}

// users lists them all, and finds the one of this name.
func (r *request) users(name string) (all []desk.User, named *desk.User, err error) {
	users, err := r.visit.Users(r.ctx, &desk.Page{Limit: desk.MaxLimit})
	if err != nil {
		return nil, nil, err
	} else if at := slices.IndexFunc(users.Data, func(u desk.User) bool { return u.Name == name }); at >= 0 {
		named = &users.Data[at]
	}
	return users.Data, named, nil
}

func showUsers(r *request) error {
	users, edited, err := r.users(r.query.Get("edit"))
	if err != nil {
		return err
	} else if edited != nil {
		r.presetRights(edited.Rights)
		r.preset("disabled", fmt.Sprint(edited.Disabled))
	}
	return r.show("users", struct {
		Users     []desk.User
		Edited    *desk.User
		Grantable grantable
	}{users, edited, r.grantable()})
}

func saveUser(r *request) error {
	name := r.word("name")
	if _, twin, err := r.users(name); err != nil {
		return err
	} else if twin != nil && name != r.query.Get("edit") {
		return project.UsageError(r.t("There is a user %v already.", name))
	}
	rights, err := r.rights()
	if err != nil {
		return err
	}
	if _, err := r.visit.SaveUser(r.ctx, name, desk.UserChange{Rights: rights, Password: r.PostForm.Get("password"), Disabled: len(r.ticks("disabled")) > 0}); err != nil {
		return err
	}
	return r.leave(r.here, notice{Tone: good, Text: r.t("%v is saved.", name)})
}

type tokensView struct {
	Tokens    []desk.Token
	Grantable grantable
	// Issued was made by this very request, and can never be shown again.
	Issued *desk.Token
}

// listTokens shows the visitor's own on the page "account", and else all that an admin looks after.
func (r *request) listTokens(page string, issued *desk.Token) error {
	tokens, err := r.visit.Tokens(r.ctx, &desk.Page{Limit: desk.MaxLimit})
	if err != nil {
		return err
	}
	r.preset("days", "365")
	others := func(t desk.Token) bool { return page == "account" && t.User != r.visit.Who.User }
	return r.show(page, tokensView{slices.DeleteFunc(tokens.Data, others), r.grantable(), issued})
}

func showAccount(r *request) error { return r.listTokens("account", nil) }

func showTokens(r *request) error {
	if err := r.visit.Need(access.Admin); err != nil {
		return err
	}
	return r.listTokens("tokens", nil)
}

func issueToken(r *request) error    { return r.issue("tokens", "") }
func issueOwnToken(r *request) error { return r.issue("account", r.visit.Who.User) }

func (r *request) issue(page, owner string) (err error) {
	asked := desk.TokenRequest{Name: r.word("name"), User: owner}
	if asked.Rights, err = r.rights(); err != nil {
		return err
	} else if asked.Days, err = r.number("days"); err != nil {
		return err
	}
	token, err := r.visit.IssueToken(r.ctx, asked)
	if err != nil {
		return err
	}
	clear(r.form)
	return r.listTokens(page, token)
}

func revokeToken(r *request) error {
	id, err := r.number("id")
	if err != nil {
		return err
	} else if err := r.visit.RevokeToken(r.ctx, int64(id)); err != nil {
		return err
	}
	return r.done(r.t("The token is revoked."))
}

func changePassword(r *request) error {
	if r.PostForm.Get("password") != r.PostForm.Get("again") {
		return project.UsageError(r.t("The two new passwords differ."))
	} else if err := r.visit.ChangePassword(r.ctx, r.PostForm.Get("old"), r.PostForm.Get("password")); err != nil {
		return r.reworded(err)
	}
	return r.leave(loginPath, notice{Tone: good, Text: r.t("Your password is changed. Log in with the new one.")})
}
