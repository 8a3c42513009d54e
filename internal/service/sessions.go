package service

import (
	"cmp"
	"context"

	"github.com/decant-etl/decant/internal/operate/access"
)

// LogIn gives the secret of a new session.
func (s *Service) LogIn(ctx context.Context, name, password, address string) (string, error) {
	if s.Server.Stores() == nil {
		return "", ErrStarting
	}
	return s.logins.LogIn(ctx, s.Server.Stores().Control, name, password, address)
}

// Session finds who has a session.
func (s *Service) Session(ctx context.Context, secret string) (access.Identity, error) {
	if s.Server.Stores() == nil {
		return access.Identity{}, ErrStarting
	}
	return access.Session(ctx, s.Server.Stores().Control, secret)
}

// LogOut ends the user's session.
func (a Users) LogOut(ctx context.Context, secret string) error {
	return a.r.change(ctx, "logout", "", "", func(ctx context.Context) error { return access.LogOut(ctx, a.r.control, secret) })
}

// ChangePassword is for the user's own. It ends all of the user's sessions and tokens.
func (a Users) ChangePassword(ctx context.Context, old, password string) error {
	user, err := a.r.service.logins.Verify(ctx, a.r.control, a.r.Who.User, old, a.r.Who.Address)
	if err != nil || password == "" {
		return cmp.Or(err, invalid("password", "request.password_missing"))
	}
	return a.r.change(ctx, "change password", user.Name, "", func(ctx context.Context) error { return access.Save(ctx, a.r.Project, a.r.control, user, password) })
}
