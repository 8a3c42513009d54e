package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Issue stores a new token, and gives its text, which is kept nowhere. A user's token takes the user's limits where it has none.
func Issue(ctx context.Context, p *project.Project, store *control.Store, t *control.Token) (string, error) {
	var held control.Rights
	if t.Owner != "" {
		user, err := Find(ctx, store, t.Owner)
		if err != nil {
			return "", err
		}
		held, t.Owner = user.Rights, user.Name
		if len(t.Rights.Feeds) == 0 {
			t.Rights.Feeds = user.Rights.Feeds
		}
		if len(t.Rights.Scope) == 0 {
			t.Rights.Scope = user.Rights.Scope
		}
		if !(Identity{Rights: user.Rights}).Covers(t.Rights) {
			return "", project.InParameter("user", project.Usage("access.token_exceeds_user"))
		}
	}
	if err := checkRights(p, t.Rights, held); err != nil {
		return "", err
	}
	t.Name = cmp.Or(t.Name, fmt.Sprintf("%s-%.6s", cmp.Or(t.Owner, t.Rights.Roles[0]), strings.ToLower(rand.Text())))
	if err := checkName(t.Name); err != nil {
		return "", err
	}
	text := "dct_" + rand.Text()
	if slices.Contains(t.Rights.Roles, Sender) && len(t.Rights.Scope[project.BranchColumn]) == 1 && len(p.Branches.Names) > 0 {
		key, _, err := store.MaskKey(ctx, p)
		if err != nil {
			return "", err
		}
		text = key.InToken(text)
	}
	t.Hash = hashOf(text)
	return text, store.AddToken(ctx, t)
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Valid tells whether a token is neither revoked nor expired, and rests on no user whom a directory has yet to confirm.
func Valid(t *control.Token) bool {
	return !Revoked(t) && time.Now().Before(t.ExpiresAt) && !lapsed(t.ConfirmedUntil)
}

func lapsed(confirmedUntil *time.Time) bool {
	return confirmedUntil != nil && !time.Now().Before(*confirmedUntil)
}

// Revoked tells whether a token was revoked, or rests on a user who is disabled or could not make it now.
func Revoked(t *control.Token) bool {
	return t.RevokedAt != nil || slices.ContainsFunc(usersOf(t), func(name string) bool {
		rights, enabled := t.UserRights[name]
		user := Identity{Rights: rights}
		return !enabled || !user.Covers(t.Rights) || name != t.Owner && !user.Has(Admin)
	})
}

// usersOf lists those on whom a token rests: its makers and its owner.
func usersOf(t *control.Token) []string {
	if t.Owner == "" || slices.Contains(t.Makers, t.Owner) {
		return t.Makers
	}
	return append(slices.Clone(t.Makers), t.Owner)
}
