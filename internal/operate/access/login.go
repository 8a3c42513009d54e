package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/alexedwards/argon2id"
	"golang.org/x/crypto/argon2"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// sessionLength is how long a login lasts.
const sessionLength = 12 * time.Hour

// The reasons why a login fails.
var (
	ErrWrongPassword = message.Error("access.login_wrong")
	ErrThrottled     = message.Error("access.login_throttled")
	ErrNoSession     = message.Error("access.login_required")
)

// Authenticator checks logins, and counts their failures.
type Authenticator struct {
	// hashing is held for a local password, since each check takes 64 MB, and binding for a directory's.
	hashing, binding sync.Mutex
	throttle         Throttle
}

// decoy makes an unknown name take as long as a known one.
var decoy = fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=%d$%s$%s", argon2.Version, hashing.Memory, hashing.Iterations, hashing.Parallelism,
	base64.RawStdEncoding.EncodeToString(make([]byte, hashing.SaltLength)), base64.RawStdEncoding.EncodeToString(make([]byte, hashing.KeyLength)))

// Verify gives the user whose name and password these are. Each failure is audited and throttled.
// A local user's name never goes to the directory.
func (a *Authenticator) Verify(ctx context.Context, p *project.Project, store *control.Store, name, password, address string) (*control.User, error) {
	user, err := store.UserLike(ctx, name)
	if err != nil {
		return nil, err
	}
	local := user != nil && user.Source == ""
	if !local && p.Login.LDAP != nil {
		verified, err := a.verifyByLDAP(ctx, p, store, name, password, address)
		if unanswered, is := errors.AsType[Unanswered](err); is {
			err = a.unanswered(ctx, store, cmp.Or(user, &control.User{Name: unknownName}).Name, SourceLDAP, address, unanswered.Cause)
		}
		return verified, err
	}
	try := a.attempt(address, name)
	a.hashing.Lock()
	defer a.hashing.Unlock()
	if !try.allowed() {
		return nil, ErrThrottled
	}
	// The password may have changed during the wait.
	if user, err = store.UserLike(ctx, name); err != nil {
		return nil, err
	}
	hash := decoy
	if local = user != nil && user.Source == ""; local {
		hash = user.Password
	} else {
		name = unknownName
	}
	right, err := argon2id.ComparePasswordAndHash(password, hash)
	runtime.GC() // or a row of tries would pile up their memory
	if err != nil || right && local && !user.Disabled {
		return user, err
	}
	return nil, try.fail(ctx, store, name, "", ErrWrongPassword)
}

// LogIn gives the secret of a new session.
func (a *Authenticator) LogIn(ctx context.Context, p *project.Project, store *control.Store, name, password, address string) (string, error) {
	user, err := a.Verify(ctx, p, store, name, password, address)
	if err != nil {
		return "", err
	}
	return startSession(ctx, store, user, address)
}

func startSession(ctx context.Context, store *control.Store, user *control.User, address string) (string, error) {
	if err := store.Audit(ctx, control.AuditEntry{Actor: user.Name, Address: address, Action: "login", Subject: user.Source}); err != nil {
		return "", err
	}
	secret := rand.Text()
	return secret, store.AddSession(ctx, hashOf(secret), user.Name, time.Now().Add(sessionLength))
}

// IdentityOf is that of a user who has logged in.
func IdentityOf(user *control.User) Identity {
	return Identity{Name: user.Name, Rights: user.Rights, Account: "user " + user.Name, User: user.Name, Source: user.Source, Person: user.Name, Behind: []string{user.Name}}
}

// Session finds who has a session, with the rights that the user has now.
func Session(ctx context.Context, store *control.Store, secret string) (Identity, error) {
	user, err := store.SessionUser(ctx, hashOf(secret))
	if err != nil {
		return Identity{}, err
	} else if user == nil || lapsed(user.ConfirmedUntil) && user.Source == SourceOIDC && user.RefreshToken == "" {
		return Identity{}, ErrNoSession
	} else if lapsed(user.ConfirmedUntil) {
		return Identity{}, ErrUnconfirmed
	}
	return IdentityOf(user), nil
}

// LogOut ends a session.
func LogOut(ctx context.Context, store *control.Store, secret string) error {
	return store.EndSession(ctx, hashOf(secret))
}
