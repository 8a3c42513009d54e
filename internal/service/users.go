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

// User is a person who logs in to the console.
type User struct {
	Name string `json:"name"`
	control.Rights
	Disabled  bool       `json:"disabled"`
	Source    string     `json:"source" doc:"local, ldap or oidc. The last two have the rights that their groups gave when they were last checked."`
	CreatedBy string     `json:"created_by"`
	CreatedAt *time.Time `json:"created_at"`
	State     string     `json:"state" doc:"active, disabled, or no access for somebody who has left the directory or all its mapped groups."`
}

func (a Users) userOf(u *control.User) User {
	rights := u.Rights
	rights.Roles = append([]string{}, rights.Roles...)
	return User{u.Name, rights, u.Disabled, cmp.Or(u.Source, access.SourceLocal), u.CreatedBy, a.r.local(&u.CreatedAt), access.StateOf(u)}
}

// List lists those whose rights lie within the user's.
func (a Users) List(ctx context.Context, page *Page) (*List[User], error) {
	if err := a.r.Need(access.Admin); err != nil {
		return nil, err
	}
	found, err := a.r.control.Users(ctx)
	if err != nil {
		return nil, err
	}
	var users []User
	for _, u := range found {
		if a.r.Who.Covers(u.Rights) {
			users = append(users, a.userOf(u))
		}
	}
	return pageOf(users, page)
}

// UserChange is what is to change of a user. What is left out stays.
type UserChange struct {
	Roles    []string            `json:"roles,omitempty" doc:"analyst, regulator, sender, operator or admin. A new user needs one."`
	Feeds    []string            `json:"feeds,omitempty" doc:"The only feeds and dictionaries that are allowed. [] allows all."`
	Scope    map[string][]string `json:"scope,omitempty" doc:"The only values that are allowed, by column. {} allows all."`
	Unmask   *bool               `json:"unmask,omitempty" doc:"May see a reject's masked values in clear."`
	Password string              `json:"password,omitempty" doc:"At least 10 characters. A new one ends the user's logins and tokens."`
	Disabled *bool               `json:"disabled,omitempty" doc:"Ends the user's logins and tokens for good."`
}

func (c UserChange) applyTo(user *control.User) {
	if c.Roles != nil {
		user.Rights.Roles = c.Roles
	}
	if c.Feeds != nil {
		user.Rights.Feeds = c.Feeds
	}
	if c.Scope != nil {
		user.Rights.Scope = c.Scope
	}
	user.Rights.Unmask, user.Disabled = *cmp.Or(c.Unmask, &user.Rights.Unmask), *cmp.Or(c.Disabled, &user.Disabled)
}

// Save adds or changes a user.
func (a Users) Save(ctx context.Context, name string, c UserChange) (*User, error) {
	if err := a.r.Need(access.Admin); err != nil {
		return nil, err
	}
	a.r.service.editing.Lock()
	defer a.r.service.editing.Unlock()
	user, err := a.r.control.User(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case user == nil:
		user = &control.User{Name: name, CreatedBy: a.r.Who.Name}
	case !a.r.Who.Covers(user.Rights):
		return nil, errBeyond
	}
	before := user.Rights
	c.applyTo(user)
	if !a.r.Who.Covers(user.Rights) {
		return nil, errBeyond
	} else if name == a.r.Who.User && user.Disabled {
		return nil, invalid("disabled", "request.shuts_out_self")
	} else if name == a.r.Who.User && !slices.Contains(user.Rights.Roles, access.Admin) {
		return nil, invalid("roles", "request.own_admin_role")
	} else if err := cmp.Or(a.guardOperator(before, user, c.Password), a.keepAnAdmin(ctx, user)); err != nil {
		return nil, err
	}
	err = a.r.change(ctx, "save user", name, fmt.Sprintf("%s, disabled: %t, new password: %t", described(user.Rights), user.Disabled, c.Password != ""),
		func(ctx context.Context) error { return access.Save(ctx, a.r.Project, a.r.control, user, c.Password) })
	return new(a.userOf(user)), err
}

// Remove ends a user for good. Nobody else gets the name, so that the trail stays true.
func (a Users) Remove(ctx context.Context, name string) error {
	if err := a.r.Need(access.Admin); err != nil {
		return err
	}
	a.r.service.editing.Lock()
	defer a.r.service.editing.Unlock()
	user, err := a.r.control.User(ctx, name)
	switch {
	case err != nil || user == nil:
		return cmp.Or(err, notFound("access.user_not_found", "name", name))
	case !a.r.Who.Covers(user.Rights):
		return errBeyond
	case name == a.r.Who.User:
		return invalid("name", "request.shuts_out_self")
	}
	if err := a.keepAnAdmin(ctx, &control.User{Name: name}); err != nil {
		return err
	}
	return a.r.change(ctx, "remove user", name, "", func(ctx context.Context) error { return a.r.control.RemoveUser(ctx, name) })
}

// keepAnAdmin refuses a change that would leave no local admin without limits, since nobody could then give those rights back.
// A token that rests on no user outlasts the change, and can.
func (a Users) keepAnAdmin(ctx context.Context, changed *control.User) error {
	whole := func(u *control.User) bool {
		who := access.Identity{Rights: u.Rights}
		return !u.Disabled && u.Source == "" && who.Has(access.Admin) && !who.Limited()
	}
	users, err := a.r.control.Users(ctx)
	admins := slices.DeleteFunc(users, func(u *control.User) bool { return !whole(u) })
	if len(admins) == 1 && admins[0].Name == changed.Name && !whole(changed) && len(a.r.Who.Behind) > 0 {
		return invalid("roles", "request.last_admin", "name", changed.Name)
	}
	return err
}
