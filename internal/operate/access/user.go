package access

import (
	"context"
	"regexp"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

const (
	shortestPassword = 10
	longestPassword  = 256
)

var (
	// hashing follows the second choice of RFC 9106, on one core.
	hashing     = &argon2id.Params{Memory: 64 << 10, Iterations: 3, Parallelism: 1, SaltLength: 16, KeyLength: 32}
	namePattern = regexp.MustCompile(`^[\pL\pN][\pL\pN._@-]{0,63}$`)
)

func checkName(name string) error {
	if !namePattern.MatchString(name) {
		return project.InParameter("name", project.Usage("access.name_invalid"))
	}
	return nil
}

// StateOf is active, disabled, or "no access" for somebody whose groups give no role any more.
func StateOf(user *control.User) string {
	if user.Disabled {
		return "disabled"
	} else if len(user.Rights.Roles) == 0 {
		return "no access"
	}
	return "active"
}

// Find gives a UsageError for an unknown user.
func Find(ctx context.Context, store *control.Store, name string) (*control.User, error) {
	user, err := store.UserLike(ctx, name)
	if err == nil && user == nil {
		err = project.InParameter("user", project.Usage("access.user_not_found", "name", name))
	}
	return user, err
}

// Save adds a user who has no CreatedAt yet, or else changes one. An empty password keeps the old one.
// A user who is not local can only be disabled and enabled.
func Save(ctx context.Context, p *project.Project, store *control.Store, user *control.User, password string) (err error) {
	fresh := user.CreatedAt.IsZero()
	if err := checkName(user.Name); err != nil {
		return err
	}
	var held control.Rights
	if !fresh {
		stored, err := Find(ctx, store, user.Name)
		if err != nil {
			return err
		}
		if held = stored.Rights; stored.Source != "" {
			if password != "" || !sameRights(held, user.Rights) {
				return project.Usage("login.user_not_local", "name", user.Name, "source", stored.Source)
			}
			return store.UpdateUser(ctx, user, Revoked)
		}
	}
	if err := checkRights(p, user.Rights, held); err != nil && !user.Disabled {
		return err
	}
	if length := utf8.RuneCountInString(password); (fresh || length > 0) && (length < shortestPassword || length > longestPassword) {
		return project.InParameter("password", project.Usage("access.password_length", "min", shortestPassword, "max", longestPassword))
	} else if length > 0 {
		if user.Password, err = argon2id.CreateHash(password, hashing); err != nil {
			return err
		}
	}
	if fresh {
		return store.AddUser(ctx, user)
	}
	return store.UpdateUser(ctx, user, Revoked)
}
