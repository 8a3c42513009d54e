package service

import (
	"cmp"
	"context"

	"github.com/decant-etl/decant/internal/operate/access"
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

// ChangePassword is for the visitor's own. It ends all of the visitor's sessions and tokens.
func (v *Visit) ChangePassword(ctx context.Context, old, password string) error {
	user, err := v.desk.door.Verify(ctx, v.control, v.Who.User, old, v.Who.Address)
	if err != nil || password == "" {
		return cmp.Or(err, invalid("password", "give the new password"))
	}
	return v.change(ctx, "change password", user.Name, "", func(ctx context.Context) error { return access.Save(ctx, v.Project, v.control, user, password) })
}
