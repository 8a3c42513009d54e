package main

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/layers/rejects"
)

var guarded = files{
	"decant.yaml":             "approval: [release, undo, correction]",
	"dictionaries/shops.yaml": "columns: [{name: shop, type: int}, {name: district, type: string}]\nkey: shop\nrows: [[1, west], [2, east]]",
	"feeds/sales.yaml": `source: {files: 'inbox/*.csv'}
columns: [{name: id, type: int}, {name: day, type: date}, {name: district, type: string}, {name: amount, type: int}, {name: card, type: string, mask: card}]
key: id
time: day
max_rejects: 10%`,
	"checks/large.yaml": "periods: [{name: all, from: 2020-01-01, changes: true}]\nrules: [{name: r, feed: sales, find: amount > 90, fix: {amount: 90}}]",
	"jobs/audit.yaml":   "steps: [{conform: large}]",
	"inbox/a.csv":       "id,day,district,amount,card\n1,2024-03-01,west,99,\n2,2024-03-01,west,x,\n3,2024-03-01,east,y,\n4,2024-03-01,west,z,\n",
}

func TestASecondPersonApprovesExactlyWhatWasShown(t *testing.T) {
	t.Parallel()
	const card, amounts = "6222020000001234", "SELECT amount FROM sales ORDER BY id"
	u := newOperator(t, guarded)
	u.exits(exitFailed, "run").has("status", "published", "held")
	s := u.servesWhenReady()
	annPassword := u.addsUser("ann --role admin")
	ann, _ := s.tries("ann", annPassword)
	ann.csrf = ann.opens("/account").finds(`name="csrf" value="(\w+)"`)
	u.addsUser("bob --role operator --unmask")
	u.addsUser("west --role operator --scope district=west")
	annsToken, bob, west := u.clientOf(s, "--role admin --user ann"), u.clientOf(s, "--role operator --user bob --unmask"), u.clientOf(s, "--role operator --user west")
	asAnn := func(status int, args ...string) outcome {
		t.Helper()
		u.input = annPassword
		return u.exits(status, append(args, "--as", "ann")...)
	}
	requested := func(a answer) string { return "/approvals/" + a.is(http.StatusAccepted).field("approval") }

	t.Log("a release, requested on the command line")
	u.exits(exitUsage, "batches", "release", "2").says("--as USER")
	u.input = "a guess"
	u.exits(exitFailed, "batches", "release", "2", "--as", "ann").says("is wrong")
	asAnn(exitDone, "batches", "release", "2").has("id state changes.0.after.rejected", "1 pending 3")
	asAnn(exitDone, "batches", "release", "2").has("id", "1")
	u.does("audit", "--action", "request approval").has("subject", "request 1, release of sales")
	ann.opens("/batches/2").says("Request 1 would change this")
	u.does("batches", "sales").has("status", "held")
	u.exits(exitFailed, "status").says("ann has requested a change to sales", "decant approvals show 1")
	asAnn(exitFailed, "approvals", "approve", "1").says("somebody else")
	annsToken.calls("POST /approvals/1/approve", "").is(http.StatusForbidden)
	ann.posts("/approvals/1/approve").is(http.StatusForbidden)
	u.clientOf(s, "--role admin").calls("POST /approvals/1/approve", "").is(http.StatusForbidden)
	borrowed := client{s, annsToken.calls("POST /tokens", `{"user": "bob", "roles": ["operator"]}`).is(http.StatusOK).field("token")}
	borrowed.calls("POST /approvals/1/approve", "").is(http.StatusForbidden)
	west.gets("/approvals").data().has("id")
	west.calls("POST /approvals/1/approve", "").is(http.StatusNotFound)
	bob.calls("POST /approvals/1/approve", `{"note": "seen"}`).data().has("id status", "2 published")
	bob.calls("POST /approvals/1/approve", "").is(http.StatusConflict)
	u.does("approvals", "list").has("state requested_by decided_by note batches", "approved ann bob seen [2]")
	u.does("batches", "show", "2").has("released_by", "ann + bob").says("max_rejects")
	bob.gets("/batches/2").says(`"released_by":"ann + bob"`, "max_rejects")
	west.gets("/batches/2").says(`"released_by":"ann + bob"`).hides("held_because")
	ann.opens("/batches/2").says("then released by ann", "max_rejects").hides("would change this")
	u.does("audit", "--actor", "bob", "--action", "approve request").has("subject token_users", `request 1, release of sales ["bob"]`)

	t.Log("a worksheet is kept as it was sent, and its masked cells stay masked")
	u.does("rejects", "export", "sales", "--out", "fix.csv")
	u.edits("fix.csv", ",x,", ",5,"+card)
	asAnn(exitDone, "rejects", "replay", "sales", "fix.csv").has("id total changes.0.before.amount changes.0.after.amount changes.0.after.card", "2 1 x 5 ***")
	u.edits("fix.csv", ",5,", ",5000,")
	ann.opens("/approvals/2").says("amount = 5", "Withdraw the request").hides(card)
	annsToken.gets("/approvals/2?unmask=true").is(http.StatusForbidden)
	annsToken.gets("/approvals/2/file").is(http.StatusForbidden)
	bob.gets("/approvals/2?unmask=true").says(card)
	bob.gets("/approvals/2/file").says(",5," + card)
	_, opened := u.Open()
	if stored := strings.Join(u.storesNow(opened), ""); strings.Contains(stored, card) || strings.Contains(stored, "36323232303230") {
		t.Error("the control store has the card in clear")
	}
	bob.calls("POST /approvals/2/approve", "").data().has("loaded actor", "1 ann + bob")
	u.sees(amounts, "amount", "99", "5")
	u.does("approvals", "show", "2").has("state changes.0.before.amount changes.0.after.amount changes.0.after.card", "approved x 5 ***")
	bob.gets("/approvals/2?unmask=true").hides(card)

	t.Log("a dismissal whose rejects have changed is outdated, and a scope holds for both people")
	ids := u.does("rejects", "list", "sales").rows("id")
	dismissal := requested(bob.calls("POST /feeds/sales/dismiss", `{"class": "invalid"}`))
	west.calls("POST /feeds/sales/rejects/"+ids[0]+"/fix", `{"values": {"amount": "6"}}`).is(http.StatusBadRequest)
	fix := requested(west.calls("POST /feeds/sales/rejects/"+ids[1]+"/fix", `{"values": {"amount": "7"}}`))
	west.gets("/approvals").data().has("id action", "4 fix")
	ann.opens("/rejects/sales/"+ids[1]).says("Request 3 would change this", "Request 4 would change this")
	ann.opens("/rejects/sales/" + ids[0]).hides("Request 4")
	ann.posts(fix + "/approve").says("1 loaded")
	bob.gets(dismissal).says(`"state":"outdated"`)
	asAnn(exitFailed, "approvals", "approve", "3").says("request it again")
	ann.posts("/rejects/dismiss", "picked", "sales/"+ids[0], "note", markup).says("Request 5 waits")
	ann.opens("/approvals").says("Request 5")
	bob.calls("POST /approvals/5/decline", "").says(`"state":"declined"`)
	u.does("approvals", "show", "5").has("changes.0.key changes.0.before.amount", ids[0]+" y")
	u.does("rejects", "list", "sales").has("id", ids[0])

	t.Log("an edit, an upload, and a check's fix, which a job does not apply")
	ann.posts("/dictionaries/shops/edit", "edit", "remove", "cell.shop", "1").says("Request 6 waits")
	asAnn(exitDone, "approvals", "decline", "6").has("state", "withdrawn")
	asAnn(exitDone, "dict", "set", "shops", "shop=2", "district=north").has("changes.0.before.district changes.0.after.district", "east north")
	upload := requested(annsToken.calls("POST /feeds/sales/files?file=b.csv", "id,day,district,amount,card\n9,2024-03-02,east,8,\n"))
	u.exits(exitFailed, "jobs", "run", "audit").says("needs approval")
	asAnn(exitFailed, "check", "large").says("request 9 waits")
	u.sees(amounts, "amount", "99", "5", "7")
	for _, request := range []string{"/approvals/7", upload, "/approvals/9"} {
		bob.calls("POST "+request+"/approve", "").data().has("status", "published")
	}
	u.sees(amounts, "amount", "90", "5", "7", "8")
	u.sees("SELECT district FROM shops ORDER BY shop", "district", "west", "north")

	t.Log("an undo ends with its week, or with its requester's rights")
	last := u.does("batches", "sales", "--limit", "1").rows("id")[0]
	late := requested(bob.calls("POST /batches/"+last+"/undo", ""))
	bob.gets(late).says("come back: 1 that were updated, and 0 that were deleted")
	u.rewrites("UPDATE approvals SET expires_at = now() WHERE id = 10")
	undo := requested(bob.calls("POST /batches/"+last+"/undo", ""))
	annsToken.calls("POST "+late+"/approve", "").is(http.StatusConflict)
	u.does("user", "change", "bob", "--role", "analyst")
	annsToken.calls("POST "+undo+"/approve", "").is(http.StatusConflict).says("no longer has the right")
	u.does("user", "change", "bob", "--role", "operator")
	asAnn(exitDone, "approvals", "approve", "11").has("status", "undone")
	u.sees(amounts, "amount", "99", "5", "7", "8")
	u.does("audit", "--action", "approve request", "--last", "1").has("actor subject", "ann request 11, undo of sales")

	t.Log("only a second person can reverse an undo, and only with the content that was shown")
	bob = u.clientOf(s, "--role operator --user bob")
	uploaded := u.does("approvals", "show", "8").rows("batches.0")[0]
	annsToken.calls("POST "+requested(bob.calls("POST /batches/"+uploaded+"/undo", ""))+"/approve", "").data().has("status", "undone")
	reload := requested(bob.calls("POST /batches/"+uploaded+"/reload", ""))
	u.edits("inbox/b.csv", ",8,", ",9,")
	annsToken.calls("POST "+reload+"/approve", "").is(http.StatusConflict).says("request it again")
	reload = requested(bob.calls("POST /batches/"+uploaded+"/reload", ""))
	u.sees(amounts, "amount", "99", "5", "7")
	annsToken.calls("POST "+reload+"/approve", "").data().has("loaded actor", "1 bob + ann")
	posing := u.clientOf(s, "--role operator --user bob --name ann")
	posing.calls("POST /feeds/sales/replay", "{}").says(`"actor":"token ann"`, `"token_users":["bob"]`)
	u.does("audit", "--actor", "bob", "--action", "replay").has("actor", "token ann")
	u.does("audit", "--actor", "ann", "--action", "replay").has("actor")

	t.Log("an admin can neither lift the rule, nor widen a tolerance, nor make up a second person")
	for _, change := range [][3]string{
		{"undo, ", "", "decant.yaml"}, {"approval:", "retention: {undo: 1h}\napproval:", "decant.yaml"}, {"10%", "100%", "feeds/sales.yaml"}, {"west", "south", "dictionaries/shops.yaml"},
	} {
		path := change[2]
		body, err := json.Marshal(map[string]string{"text": strings.Replace(u.read(path), change[0], change[1], 1), "version": annsToken.gets("/file?path=" + path).field("version")})
		must(t, err)
		annsToken.calls("PUT /file?path="+path, string(body)).is(http.StatusConflict).says("on the server")
	}
	annsToken.calls("PUT /file?path=kpis/n.yaml", `{"text": "feed: sales\nmeasures: [{name: n, count: '*'}]"}`).is(http.StatusOK)
	ann.posts("/users/save", "name", "puppet", "roles", "operator", "password", "a long password").is(http.StatusForbidden)
	ann.posts("/users/save?edit=bob", "name", "bob", "roles", "operator", "password", "a long password").is(http.StatusForbidden)

	t.Log("the loader itself refuses")
	wired, err := app.New(t.Context(), u.Load(), opened, feedtx.Options{}, nil)
	must(t, err)
	if _, _, err := wired.Loader.Dismiss(t.Context(), wired.Project.Feeds[1], rejects.Filter{Class: "invalid"}, ""); message.CodeOf(err) != "approval.needed" {
		t.Error("a dismissal without a request:", err)
	}

	t.Log("a model's release says that the rows which break its rule are published too")
	s.stop()
	u.Write(files{"models/big.sql": "SELECT amount FROM sales", "models/big.yaml": "rules: [{name: big, check: amount > 50}]"})
	u.exits(exitFailed, "run", "big")
	asAnn(exitDone, "batches", "release", u.does("batches", "big").rows("id")[0]).says("also those that break a rule: 4")
	u.does("batches", "discard", u.does("batches", "big").rows("id")[0])
	u.does("approvals", "list", "--state", "pending").has("id")

	t.Log("a request's values end with the rejects, or with a new mask")
	u.rewrites("UPDATE approvals SET requested_at = now() - interval '32 days' WHERE id = 2")
	must(t, wired.Jobs.Expire(t.Context()))
	u.does("approvals", "show", "2").has("total changes", "1 []")
	u.does("approvals", "show", "4").has("changes.0.after.amount", "7")
	u.edits("feeds/sales.yaml", "district, type: string", "district, type: string, mask: card")
	u.does("approvals", "show", "4").has("changes", "[]")
}
