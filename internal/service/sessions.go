package service

import (
	"cmp"
	"context"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/access/directory"
)

// LogIn gives the secret of a new session.
func (s *Service) LogIn(ctx context.Context, name, password, address string) (string, error) {
	if s.Server.Stores() == nil {
		return "", ErrStarting
	}
	return s.logins.LogIn(ctx, s.Server.Site().Project, s.Server.Stores().Control, name, password, address)
}

// OffersOIDC tells whether people can log in through a provider.
func (s *Service) OffersOIDC() bool { return s.Server.Site().Project.Login.OIDC != nil }

// BeginOIDC gives the provider's address for a login, and what the browser must bring back.
func (s *Service) BeginOIDC(ctx context.Context, address string) (string, directory.Flow, error) {
	if s.Server.Stores() == nil {
		return "", directory.Flow{}, ErrStarting
	}
	return s.logins.BeginOIDC(ctx, s.Server.Site().Project, s.Server.Stores().Control, address)
}

// FinishOIDC gives the secret of a new session.
func (s *Service) FinishOIDC(ctx context.Context, flow directory.Flow, state, code, address string) (string, error) {
	if s.Server.Stores() == nil {
		return "", ErrStarting
	}
	return s.logins.FinishOIDC(ctx, s.Server.Site().Project, s.Server.Stores().Control, flow, state, code, address)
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
	if a.r.Who.Source != "" {
		return invalid("password", "login.user_not_local", "name", a.r.Who.User, "source", a.r.Who.Source)
	}
	user, err := a.r.service.logins.Verify(ctx, a.r.Project, a.r.control, a.r.Who.User, old, a.r.Who.Address)
	if err != nil || password == "" {
		return cmp.Or(err, invalid("password", "request.password_missing"))
	}
	return a.r.change(ctx, "change password", user.Name, "", func(ctx context.Context) error { return access.Save(ctx, a.r.Project, a.r.control, user, password) })
}
