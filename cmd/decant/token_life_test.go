package main

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/decant-etl/decant/migrations"
)

var twoFeeds = files{"feeds/orders.yaml": orders, "feeds/old.yaml": strings.Replace(orders, "inbox", "attic", 1)}

func (c client) works() { c.t.Helper(); c.gets("/openapi.json").is(http.StatusOK) }

func (c client) isRefused() { c.t.Helper(); c.gets("/openapi.json").is(http.StatusUnauthorized) }

func TestATokenEndsForGoodWithItsOwnerOrMaker(t *testing.T) {
	t.Parallel()
	u := newOperator(t, twoFeeds)
	s := u.servesWhenReady()
	boss := u.logsIn(s, "boss", "--role admin")
	made := client{s, boss.posts("/tokens/issue", "roles", "admin", "name", "script").finds(`id="issued" value="(\w+)"`)}
	child := client{s, made.calls("POST /tokens", `{"roles": ["analyst"]}`).is(http.StatusOK).field("token")}
	own, shell := u.clientOf(s, "--role analyst --user boss"), u.clientOf(s, "--role analyst")
	child.works()
	u.does("user", "change", "boss", "--disabled")
	made.calls("PUT /users/boss", `{"roles": ["admin"]}`).is(http.StatusUnauthorized)
	u.does("user", "change", "boss", "--disabled=false")
	for _, ended := range []client{made, child, own} {
		ended.isRefused()
	}

	operator, analyst := u.clientOf(s, "--role operator --user boss"), u.clientOf(s, "--role analyst --user boss")
	u.does("user", "change", "boss", "--role", "analyst")
	u.does("user", "change", "boss", "--role", "admin")
	operator.isRefused()
	analyst.works()
	u.does("user", "change", "boss", "--reset-password")
	analyst.isRefused()
	shell.works()
	u.exits(exitUsage, "token", "create", "--role", "analyst", "--name", "script").says(`the name "script" already`)
}

func TestATokenEndsWithTheTokenThatMadeIt(t *testing.T) {
	t.Parallel()
	u := newOperator(t, twoFeeds)
	s := u.servesWhenReady()
	root, other := u.clientOf(s, "--role admin --name root"), u.clientOf(s, "--role admin")
	child := client{s, root.calls("POST /tokens", `{"roles": ["admin"], "name": "Éric"}`).is(http.StatusOK).field("token")}
	grandchild := client{s, child.calls("POST /tokens", `{"roles": ["analyst"]}`).is(http.StatusOK).field("token")}
	grandchild.works()
	for _, name := range []string{"ROOT", "ｒｏｏｔ", "éric"} {
		other.calls("POST /tokens", `{"roles": ["analyst"], "name": "`+name+`"}`).is(http.StatusBadRequest).says("has had the name")
	}
	u.does("token", "revoke", "1")
	child.isRefused()
	grandchild.isRefused()
	other.works()
	u.does("token", "list").has("revoked", "true", "false", "true", "true")
}

func TestWhatAChangeOfAUserLeavesOutStays(t *testing.T) {
	t.Parallel()
	u := newOperator(t, twoFeeds)
	u.addsUser("li --role regulator --feed orders --scope id=1 --unmask")
	u.does("user", "change", "li", "--disabled")
	admin := u.clientOf(u.servesWhenReady(), "--role admin")
	const columns = "roles.0 feeds.0 scope.id.0 unmask disabled"
	admin.calls("PUT /users/li", `{"roles": ["analyst"], "password": "a new password"}`).is(http.StatusOK)
	admin.gets("/users").data().has(columns, "analyst orders 1 true true")
	admin.calls("PUT /users/li", `{"feeds": [], "scope": {}, "unmask": false, "disabled": false}`).is(http.StatusOK)
	admin.gets("/users").data().has(columns, "analyst absent absent absent false")
	admin.calls("PUT /users/ＬＩ", `{"roles": ["analyst"], "password": "a new password"}`).is(http.StatusBadRequest).says("already")
}

func TestStoredTokensGetTheirMakersAndNamesOfTheirOwn(t *testing.T) {
	t.Parallel()
	u := newOperator(t, twoFeeds)
	s := u.servesWhenReady()
	made := client{s, u.logsIn(s, "boss", "--role admin").posts("/tokens/issue", "roles", "admin", "name", "script").finds(`id="issued" value="(\w+)"`)}
	child := client{s, made.calls("POST /tokens", `{"roles": ["analyst"], "name": "child"}`).field("token")}
	shell := u.clientOf(s, "--role analyst")
	_, opened := u.Open()
	ledger := opened.Control.Handle()
	defer func() { _ = ledger.Close() }()
	migration, err := migrations.Files.ReadFile("postgres/0012_token_makers.up.sql")
	must(t, err)
	// The last token was made on the command line, by an account that has the admin's name.
	_, err = ledger.ExecContext(t.Context(), `ALTER TABLE tokens DROP makers, DROP ancestors; DROP INDEX tokens_by_name;
		UPDATE tokens SET name = 'script', created_by = 'boss', created_at = now() + interval '1 hour' WHERE id = 3;`+string(migration))
	must(t, err)
	u.does("token", "list").has("name revoked", "script false", "child false", "script#3 false")
	child.works()
	u.does("token", "revoke", "1")
	child.isRefused()
	u.rewrites("UPDATE tokens SET revoked_at = NULL")
	_, err = ledger.ExecContext(t.Context(), "UPDATE users SET disabled = true") // as the release did it
	must(t, err)
	made.isRefused()
	u.does("user", "change", "boss", "--disabled=false")
	child.isRefused()
	shell.works()
}

// ticked lists, as pairs of name and value, what a browser would send of a page's boxes and hidden controls.
func (a answer) ticked() (fields []string) {
	for _, input := range regexp.MustCompile(`<input type="hidden" name="([^"]+)" value="[^"]*">|<input type="checkbox" name="([^"]+)" value="[^"]*" checked>`).FindAllStringSubmatch(a.stdout, -1) {
		fields = append(fields, input[1]+input[2], answer{outcome: outcome{t: a.t, stdout: input[0]}}.finds(`value="([^"]*)"`))
	}
	return fields
}

func TestAUsersFormWidensNothingByItself(t *testing.T) {
	t.Parallel()
	u := newOperator(t, twoFeeds)
	u.addsUser("li --role regulator --feed old")
	u.Remove("feeds/old.yaml")
	boss := u.logsIn(u.servesWhenReady(), "boss", "--role admin")
	form := boss.opens("/users?edit=li").ticked()
	boss.posts("/users/save?edit=li", append(form, "password", "a new password")...).says("li is saved")
	u.does("user", "change", "li", "--disabled")
	boss.posts("/users/save?edit=li", form...).says("Somebody has changed li")
	u.does("user", "list").has("name feeds.0 disabled", "boss absent false", "li old true")
	u.exits(exitUsage, "user", "change", "boss", "--feed", "old")
}
