package access

import (
	"errors"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestLoginsAreThrottledAndEndWithThePassword(t *testing.T) {
	p, stores := testenv.New(t, nil).Open()
	ctx, store, authenticator := t.Context(), stores.Control, &Authenticator{}
	user := &control.User{Name: "李", Rights: control.Rights{Roles: []string{Analyst}}}
	if err := Save(ctx, p, store, user, "正确的 password"); err != nil || !strings.HasPrefix(user.Password, "$argon2id$") {
		t.Fatalf("saved %q: %v", user.Password, err)
	}
	secret, err := authenticator.LogIn(ctx, p, store, "李", "正确的 password", "here")
	if who, _ := Session(ctx, store, secret); err != nil || !who.Has(Analyst) || who.Has(Regulator) {
		t.Fatalf("logged in as %+v: %v", who, err)
	}
	for range failuresByName {
		if _, err := authenticator.LogIn(ctx, p, store, "李", "a guess", "here"); !errors.Is(err, ErrWrongPassword) {
			t.Fatal("a wrong password:", err)
		}
	}
	if _, err := authenticator.LogIn(ctx, p, store, "李", "正确的 password", "elsewhere"); !errors.Is(err, ErrThrottled) {
		t.Error("after five failures:", err)
	}
	if _, err := authenticator.LogIn(ctx, p, store, "my password", "", "here"); !errors.Is(err, ErrWrongPassword) {
		t.Error("an unknown name:", err)
	}
	if trail, err := store.AuditTrail(ctx, control.AuditFilter{Action: "login failed"}); len(trail) != failuresByName+1 || trail[0].Actor != "(unknown)" {
		t.Errorf("the trail has %+v: %v", trail, err)
	}
	if err := Save(ctx, p, store, user, "another password"); err != nil {
		t.Fatal(err)
	}
	if _, err := Session(ctx, store, secret); !errors.Is(err, ErrNoSession) {
		t.Error("the old session:", err)
	}
}
