// Package access says who may use the API, and for what.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
)

// Sender may post a feed's records.
const Sender = "sender"

var roles = []string{Sender}

// Issue stores a new token, and gives its text, which is kept nowhere.
func Issue(ctx context.Context, store *control.Store, t *control.Token) (string, error) {
	if !slices.Contains(roles, t.Role) {
		return "", project.UsageError(project.Unknown("role", t.Role, roles))
	}
	text := "dct_" + rand.Text()
	t.Hash = hashOf(text)
	return text, store.AddToken(ctx, t)
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// MaySend tells whether a token may post records to a feed.
func MaySend(t *control.Token, feed string) bool {
	return t.Role == Sender && (len(t.Feeds) == 0 || slices.Contains(t.Feeds, feed))
}

// The reasons why a token is not accepted.
var (
	ErrUnknown     = errors.New("the token is unknown, expired or revoked")
	ErrUnavailable = errors.New("the token cannot be checked while PostgreSQL is down")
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

// Check finds the valid token that has this text. The store is nil until it is open.
func (k *Keyring) Check(ctx context.Context, store *control.Store, text string) (*control.Token, error) {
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
	if t := k.known[hash]; t == nil {
		return nil, failure
	} else if t.RevokedAt == nil && time.Now().Before(t.ExpiresAt) {
		return t, nil
	}
	return nil, ErrUnknown
}
