package access

import (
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
	"golang.org/x/time/rate"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

const (
	// sessionLength is how long a login lasts.
	sessionLength = 12 * time.Hour
	// A name may fail so often in a row, and an address so often; then each gets one try a minute.
	failuresByName    = 5
	failuresByAddress = 20
)

// The reasons why a login fails.
var (
	ErrWrongPassword = message.Error("access.login_wrong")
	ErrThrottled     = message.Error("access.login_throttled")
	ErrNoSession     = message.Error("access.login_required")
)

// Authenticator checks passwords, one at a time, since each check takes 64 MB.
type Authenticator struct {
	mu       sync.Mutex
	throttle Throttle
}

// decoy makes an unknown name take as long as a known one.
var decoy = fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=%d$%s$%s", argon2.Version, hashing.Memory, hashing.Iterations, hashing.Parallelism,
	base64.RawStdEncoding.EncodeToString(make([]byte, hashing.SaltLength)), base64.RawStdEncoding.EncodeToString(make([]byte, hashing.KeyLength)))

// Verify gives the user whose name and password these are. Each failure is audited and throttled.
func (a *Authenticator) Verify(ctx context.Context, store *control.Store, name, password, address string) (*control.User, error) {
	byName, byAddress := a.throttle.Bucket("name "+hashOf(control.Folded(name)), rate.Every(time.Minute), failuresByName), a.throttle.Bucket(address, rate.Every(time.Minute), failuresByAddress)
	a.mu.Lock()
	defer a.mu.Unlock()
	if byName.Tokens() < 1 || byAddress.Tokens() < 1 {
		return nil, ErrThrottled
	}
	user, err := store.UserLike(ctx, name)
	if err != nil {
		return nil, err
	}
	hash := decoy
	if user != nil {
		hash = user.Password
	} else {
		name = "(unknown)" // people do type their password there
	}
	right, err := argon2id.ComparePasswordAndHash(password, hash)
	runtime.GC() // or a row of tries would pile up their memory
	if err != nil || right && user != nil && !user.Disabled {
		return user, err
	}
	byName.Allow()
	byAddress.Allow()
	return nil, errors.Join(ErrWrongPassword, store.Audit(ctx, control.AuditEntry{Actor: name, Address: address, Action: "login failed"}))
}

// LogIn gives the secret of a new session.
func (a *Authenticator) LogIn(ctx context.Context, store *control.Store, name, password, address string) (string, error) {
	user, err := a.Verify(ctx, store, name, password, address)
	if err != nil {
		return "", err
	}
	if err := store.Audit(ctx, control.AuditEntry{Actor: user.Name, Address: address, Action: "login"}); err != nil {
		return "", err
	}
	secret := rand.Text()
	return secret, store.AddSession(ctx, hashOf(secret), user.Name, time.Now().Add(sessionLength))
}

// Session finds who has a session, with the rights that the user has now.
func Session(ctx context.Context, store *control.Store, secret string) (Identity, error) {
	user, err := store.SessionUser(ctx, hashOf(secret))
	if err != nil {
		return Identity{}, err
	} else if user == nil {
		return Identity{}, ErrNoSession
	}
	return Identity{Name: user.Name, Rights: user.Rights, Account: "user " + user.Name, User: user.Name, Behind: []string{user.Name}}, nil
}

// LogOut ends a session.
func LogOut(ctx context.Context, store *control.Store, secret string) error {
	return store.EndSession(ctx, hashOf(secret))
}
