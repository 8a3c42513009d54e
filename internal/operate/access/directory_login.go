package access

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access/directory"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// The sources of users. The store keeps none for a local one.
const (
	SourceLocal = "local"
	SourceLDAP  = "ldap"
	SourceOIDC  = "oidc"
)

// Denied is a login of somebody who is known, and gets no access. Its reason is for that person to read.
type Denied struct{ error }

func (e Denied) Unwrap() error { return e.error }

// Unanswered is a login that a directory or a provider has not confirmed. Its cause is for the log.
type Unanswered struct{ Cause error }

var errUnanswered = message.Error("login.unanswered")

func (e Unanswered) Error() string { return errUnanswered.Error() }

func (e Unanswered) Unwrap() error { return errUnanswered }

// verifyByLDAP does not take the lock of local logins, so a directory that hangs keeps no local user waiting.
func (a *Authenticator) verifyByLDAP(ctx context.Context, p *project.Project, store *control.Store, name, password, address string) (*control.User, error) {
	try := a.attempt(address, name)
	if !try.allowed() {
		return nil, ErrThrottled
	}
	server, err := directory.OpenLDAP(ctx, p)
	if err != nil {
		return nil, Unanswered{err}
	}
	defer server.Close()
	person, err := server.Named(name)
	if err != nil {
		return nil, Unanswered{err}
	}
	missing, err := server.Check()
	if err != nil {
		return nil, Unanswered{err}
	}
	// Guesses that come at once are counted in turn.
	a.binding.Lock()
	defer a.binding.Unlock()
	if person == nil {
		return nil, try.fail(ctx, store, unknownName, SourceLDAP, ErrWrongPassword)
	}
	// An account has several spellings, which share its tries.
	if try = a.attempt(address, name, SourceLDAP+" "+person.Subject); !try.allowed() {
		return nil, ErrThrottled
	} else if right, err := server.HasPassword(person, password); err != nil {
		return nil, Unanswered{err}
	} else if !right {
		return nil, try.fail(ctx, store, person.Name, SourceLDAP, ErrWrongPassword)
	}
	if user, err := store.UserBySubject(ctx, SourceLDAP, person.Subject); err != nil {
		return nil, err
	} else if user != nil && inDoubt(user.Rights, rightsOf(person.Grants), missing) {
		return nil, Unanswered{missing.Err()}
	}
	return try.admit(ctx, p, store, SourceLDAP, person)
}

// BeginOIDC gives the provider's address for a login, and what the browser must bring back.
func (a *Authenticator) BeginOIDC(ctx context.Context, p *project.Project, store *control.Store, client string) (string, directory.Flow, error) {
	if p.Login.OIDC == nil {
		return "", directory.Flow{}, errNoProvider
	}
	provider, err := directory.OpenOIDC(ctx, p)
	if err != nil {
		return "", directory.Flow{}, a.unanswered(ctx, store, unknownName, SourceOIDC, client, err)
	}
	address, flow := provider.Begin()
	return address, flow, nil
}

var (
	errNoProvider   = Denied{message.Error("login.no_provider")}
	errOtherBrowser = Denied{message.Error("login.state_mismatch")}
)

// FinishOIDC gives the secret of a new session, for the state and the code with which a browser has come back.
func (a *Authenticator) FinishOIDC(ctx context.Context, p *project.Project, store *control.Store, flow directory.Flow, state, code, address string) (string, error) {
	try := a.attempt(address)
	switch {
	case p.Login.OIDC == nil:
		return "", errNoProvider
	case !try.allowed():
		return "", ErrThrottled
	case flow.State == "": // any site can lead a browser here, so this costs no try
		return "", errOtherBrowser
	case subtle.ConstantTimeCompare([]byte(state), []byte(flow.State)) != 1:
		return "", try.fail(ctx, store, unknownName, SourceOIDC, errOtherBrowser)
	case code == "":
		return "", try.fail(ctx, store, unknownName, SourceOIDC, Denied{message.Error("login.provider_refused")})
	}
	provider, err := directory.OpenOIDC(ctx, p)
	if err != nil {
		return "", a.unanswered(ctx, store, unknownName, SourceOIDC, address, err)
	}
	person, err := provider.Finish(ctx, flow, code)
	if err != nil {
		return "", try.fail(ctx, store, unknownName, SourceOIDC, Unanswered{err})
	}
	if person.NoGroupsClaim {
		return "", try.fail(ctx, store, cmp.Or(person.Name, unknownName), SourceOIDC, Denied{message.Error("login.groups_claim_missing", "claim", strings.Join(p.Login.OIDC.GroupsClaim, "."))})
	}
	user, err := try.admit(ctx, p, store, SourceOIDC, person)
	if err == nil {
		err = store.SetRefreshToken(ctx, user.Name, person.RefreshToken)
	}
	if err != nil {
		return "", err
	}
	return startSession(ctx, store, user, address)
}

// admit gives the user of a person who has proved who they are. It goes by the subject, never by the name.
func (try attempt) admit(ctx context.Context, p *project.Project, store *control.Store, source string, person *directory.Person) (*control.User, error) {
	user, err := store.UserBySubject(ctx, source, person.Subject)
	rights := rightsOf(person.Grants)
	if err == nil && user == nil && len(rights.Roles) > 0 {
		user, err = addPerson(ctx, store, source, person)
	}
	if err == nil && user != nil && !user.Disabled {
		err = confirm(ctx, p, store, user, rights)
	}
	if _, refused := errors.AsType[Denied](err); err != nil && !refused {
		return nil, err
	} else if err == nil && len(rights.Roles) == 0 {
		err = Denied{message.Error("login.no_group")}
	} else if err == nil && user.Disabled {
		err = Denied{message.Error("login.disabled")}
	}
	if err != nil {
		return nil, try.fail(ctx, store, cmp.Or(person.Name, unknownName), source, err)
	}
	return user, nil
}

// addPerson refuses the name of another user. The audit trail goes by names, so that of a removed user gets a number.
func addPerson(ctx context.Context, store *control.Store, source string, person *directory.Person) (*control.User, error) {
	if person.Name == "" { // a directory's account always has one
		return nil, Denied{message.Error("login.name_claim_missing")}
	} else if checkName(person.Name) != nil {
		return nil, Denied{message.Error("login.name_unfit", "name", person.Name)}
	}
	user := &control.User{Name: person.Name, Password: control.NoPassword, CreatedBy: source, Source: source, Subject: person.Subject, ConfirmedUntil: new(time.Now())}
	for number := 2; ; number++ {
		err := store.AddUser(ctx, user)
		switch message.CodeOf(err) {
		case "access.user_removed":
			user.Name = fmt.Sprintf("%s-%d", person.Name, number)
		case "access.user_exists":
			return nil, Denied{message.Error("login.name_taken", "name", user.Name)}
		default:
			return user, err
		}
	}
}

// confirm gives a user the rights that the groups give now, for the time of grace.
func confirm(ctx context.Context, p *project.Project, store *control.Store, user *control.User, rights control.Rights) error {
	if !sameRights(user.Rights, rights) {
		detail, _ := json.Marshal(rights) // it is plain data
		if err := store.Audit(ctx, control.AuditEntry{Actor: "(" + user.Source + ")", Action: "change rights", Subject: user.Name, Detail: string(detail)}); err != nil {
			return err
		}
	}
	user.Rights = rights
	return store.ConfirmUser(ctx, user.Name, rights, time.Now().Add(time.Duration(p.Login.Grace)), Revoked)
}
