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

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
)

// Issue stores a new token, and gives its text, which is kept nowhere. A user's token takes the user's limits where it has none.
func Issue(ctx context.Context, p *project.Project, store *control.Store, t *control.Token) (string, error) {
	if t.Owner != "" {
		user, err := Find(ctx, store, t.Owner)
		if err != nil {
			return "", err
		}
		if len(t.Rights.Feeds) == 0 {
			t.Rights.Feeds = user.Rights.Feeds
		}
		if len(t.Rights.Scope) == 0 {
			t.Rights.Scope = user.Rights.Scope
		}
		if !(Identity{Rights: user.Rights}).Covers(t.Rights) {
			return "", project.InParameter("user", project.UsageError("a user's token cannot have rights that the user lacks"))
		}
	}
	if err := checkRights(p, t.Rights); err != nil {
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

// Valid tells whether a token is neither expired nor revoked, and has no rights that its owner has lost.
func Valid(t *control.Token) bool {
	outgrown := t.Owner != "" && (t.OwnerRights == nil || !Identity{Rights: *t.OwnerRights}.Covers(t.Rights))
	return !outgrown && t.RevokedAt == nil && time.Now().Before(t.ExpiresAt)
}
