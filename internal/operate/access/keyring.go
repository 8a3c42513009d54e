package access

import (
	"context"
	"sync"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// The reasons why a token is not accepted.
var (
	ErrUnknown     = message.Error("access.token_invalid")
	ErrUnavailable = message.Error("access.token_unchecked")
	// ErrUnconfirmed also stops a session. It ends once the directory or the provider confirms the user again.
	ErrUnconfirmed = message.Error("login.unconfirmed")
)

const lookupTimeout = time.Second

// Keyring checks tokens. It remembers them, so that senders can go on while PostgreSQL is down.
type Keyring struct {
	mu    sync.Mutex
	known map[string]*control.Token
}

// Refresh remembers all tokens as they are now.
func (k *Keyring) Refresh(ctx context.Context, store *control.Store) error {
	tokens, err := store.Tokens(ctx, "")
	k.remember(tokens)
	return err
}

func (k *Keyring) remember(tokens []*control.Token) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.known == nil {
		k.known = map[string]*control.Token{}
	}
	for _, t := range tokens {
		k.known[t.Hash] = t
	}
}

// Check finds whose valid token has this text. The store is nil until it is open.
func (k *Keyring) Check(ctx context.Context, store *control.Store, text string) (Identity, error) {
	hash, failure := hashOf(text), ErrUnavailable
	if store != nil {
		ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
		defer cancel()
		if tokens, err := store.Tokens(ctx, hash); err == nil {
			k.remember(tokens)
			failure = ErrUnknown
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	t := k.known[hash]
	if t == nil {
		return Identity{}, failure
	}
	if Revoked(t) || lapsed(&t.ExpiresAt) || t.NeedsLogin {
		return Identity{}, ErrUnknown
	} else if lapsed(t.ConfirmedUntil) {
		return Identity{}, ErrUnconfirmed
	}
	who := Identity{Name: "token " + t.Name, Rights: t.Rights, Account: hash, Behind: usersOf(t), Tokens: append([]int64{t.ID}, t.Ancestors...)}
	if len(who.Behind) == 1 && len(t.Ancestors) == 0 {
		who.Person = t.Owner
	}
	return who, nil
}
