package access

import (
	"cmp"
	"context"
	"errors"

	"github.com/decant-etl/decant/internal/operate/access/directory"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Recheck asks the directory and the provider about each of their users who has a session, a token or a pending request.
// One whom they do not answer for is left as it is, and loses access when its time of grace ends.
func Recheck(ctx context.Context, p *project.Project, store *control.Store) error {
	// Two servers must not spend the same refresh token.
	return store.IfFree(ctx, "logins:recheck", func() error {
		return errors.Join(recheckLDAP(ctx, p, store), recheckOIDC(ctx, p, store))
	})
}

// recheckLDAP also fails for settings that do not fit the directory, even if nobody is logged in.
func recheckLDAP(ctx context.Context, p *project.Project, store *control.Store) error {
	users, err := store.ActiveUsers(ctx, SourceLDAP)
	if err != nil || p.Login.LDAP == nil {
		return err
	}
	server, err := directory.OpenLDAP(ctx, p)
	if err != nil {
		return err
	}
	defer server.Close()
	var first error
	people := map[*control.User]*directory.Person{}
	for _, user := range users {
		person, err := server.BySubject(user.Subject)
		if first = cmp.Or(first, err); err == nil {
			people[user] = person
		}
	}
	// The check comes last, so that it also sees a group that was renamed meanwhile.
	missing, err := server.Check()
	if err != nil {
		return err
	}
	for user, person := range people {
		if rights := rightsOf(cmp.Or(person, &directory.Person{}).Grants); person != nil && inDoubt(user.Rights, rights, missing) {
			err = suspend(ctx, store, user, missing.Err())
		} else {
			err = confirm(ctx, p, store, user, rights)
		}
		first = cmp.Or(first, err)
	}
	return cmp.Or(missing.Err(), first)
}

// suspend stops a user's access until the next confirmation, and revokes nothing.
func suspend(ctx context.Context, store *control.Store, user *control.User, reason error) error {
	if lapsed(user.ConfirmedUntil) {
		return nil
	} else if err := store.Audit(ctx, control.AuditEntry{Actor: "(" + user.Source + ")", Action: "suspend user", Subject: user.Name, Detail: reason.Error()}); err != nil {
		return err
	}
	return store.LapseUser(ctx, user.Name)
}

func recheckOIDC(ctx context.Context, p *project.Project, store *control.Store) error {
	users, err := store.ActiveUsers(ctx, SourceOIDC)
	if len(users) == 0 || p.Login.OIDC == nil {
		return err
	}
	provider, err := directory.OpenOIDC(ctx, p)
	if err != nil {
		return err
	}
	var first error
	for _, user := range users {
		if user.RefreshToken != "" && ctx.Err() == nil {
			// A refresh token that is spent must be replaced, even while the server stops.
			first = cmp.Or(first, refresh(context.WithoutCancel(ctx), p, store, provider, user))
		}
	}
	return first
}

func refresh(ctx context.Context, p *project.Project, store *control.Store, provider *directory.OIDC, user *control.User) error {
	person, next, err := provider.Refresh(ctx, user.Subject, user.RefreshToken)
	switch {
	case errors.Is(err, directory.ErrEnded), err == nil && person.NoGroupsClaim:
		return errors.Join(store.SuspendUser(ctx, user.Name), store.Audit(ctx, control.AuditEntry{Actor: "(" + SourceOIDC + ")", Action: "end logins", Subject: user.Name}))
	case errors.Is(err, directory.ErrNoGroups):
		return store.SetRefreshToken(ctx, user.Name, "")
	}
	if err = errors.Join(err, store.SetRefreshToken(ctx, user.Name, next)); err != nil {
		return err
	}
	return confirm(ctx, p, store, user, rightsOf(person.Grants))
}
