package service

import (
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
	Password string `json:"password,omitempty" doc:"At least 10 characters. Left out, the old one stays. A new one ends the user's logins and tokens."`
	Disabled bool   `json:"disabled,omitempty" doc:"Ends the user's logins and tokens for good."`
}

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
