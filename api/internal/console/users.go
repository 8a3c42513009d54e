package console

import (
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

// users lists them all, and finds the one of this name.
func (r *request) users(name string) (all []service.User, named *service.User, err error) {
	users, err := r.user.Users.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return nil, nil, err
	} else if at := slices.IndexFunc(users.Data, func(u service.User) bool { return u.Name == name }); at >= 0 {
		named = &users.Data[at]
	}
	return users.Data, named, nil
}

func showUsers(r *request) error {
	users, edited, err := r.users(r.query.Get("edit"))
	if err != nil {
		return err
	}
	offered := r.grantable()
	if edited != nil {
		// A feed that is gone keeps its box: with none ticked, the user would get all.
		offered.Feeds = append(offered.Feeds, slices.DeleteFunc(slices.Clone(edited.Feeds), func(name string) bool { return slices.Contains(offered.Feeds, name) })...)
		r.preset("was", standingOf(edited))
		r.presetRights(edited.Rights)
		r.preset("disabled", fmt.Sprint(edited.Disabled))
	}
	return r.show("users", struct {
		Users     []service.User
		Edited    *service.User
		Grantable grantable
	}{users, edited, offered})
}

// standingOf tells whether a user has been changed since the form was opened.
func standingOf(u *service.User) string {
	return fmt.Sprintf("%q %q %q %t %t", u.Roles, u.Feeds, u.Scope, u.Unmask, u.Disabled)
}

func saveUser(r *request) error {
	name := r.word("name")
	_, twin, err := r.users(name)
	if err != nil {
		return err
	} else if twin != nil && name != r.query.Get("edit") {
		return project.AsUsage(message.Plain(r.t("There is a user %v already.", name)))
	} else if twin != nil && r.form.Has("was") && r.typed("was") != standingOf(twin) {
		return project.AsUsage(message.Plain(r.t("Somebody has changed %v meanwhile. Open the user again.", name)))
	}
	rights, err := r.rights()
	if err != nil {
		return err
	}
	// The form has every field, so a list without ticks is empty, and not left out.
	change := service.UserChange{
		Roles: append([]string{}, rights.Roles...), Feeds: append([]string{}, rights.Feeds...), Scope: rights.Scope, Unmask: &rights.Unmask,
		Password: r.PostForm.Get("password"), Disabled: new(len(r.ticks("disabled")) > 0),
	}
	if twin != nil && twin.Source != access.SourceLocal {
		change = service.UserChange{Disabled: change.Disabled}
	}
	if _, err := r.user.Users.Save(r.ctx, name, change); err != nil {
		return err
	}
	return r.leave(r.here, notice{Tone: good, Text: r.t("%v is saved.", name)})
}

func removeUser(r *request) error {
	name := r.word("name")
	if err := r.user.Users.Remove(r.ctx, name); err != nil {
		return err
	}
	return r.leave(r.here, notice{Tone: good, Text: r.t("%v is removed.", name)})
}
