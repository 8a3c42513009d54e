package main

import (
	"maps"
	"net/http"
	"strings"
	"testing"
)

func TestAnUploadStaysWithinItsFeedAndTheSendersRights(t *testing.T) {
	t.Parallel()
	project := maps.Clone(workshop)
	project["feeds/copy.yaml"] = "source: {files: inbox/both*.csv}\ncolumns: [{name: id, type: int}]"
	project["feeds/loose.yaml"] = "source: {files: '*'}\ncolumns: [{name: id, type: int}]"
	u := newOperator(t, project)
	s := u.servesWhenReady()
	c, row := u.clientOf(s, "--role operator"), salesHeader+"9,2020-03-01,a,9\n"
	for query, reason := range map[string]string{
		"sales/files?file=../feeds/x.csv": "cannot be called", "sales/files?file=.x.csv": "cannot be called", "sales/files?file=x.pdf": "would not read",
		"sales/files?file=1.csv": "is there already", "sales/files?file=x.csv&date=2020-03-01": "date", "loose/files?file=decant.yaml&replace=true": "would not read",
		"tills/files?file=t.csv&date=2024-03-05": "which branch", "tills/files?file=t.csv&date=2024-03-05&capture=branch=../x": "which branch",
		"tills/files?file=tills_north.csv&date=2024-03-05&capture=branch=south": "says north",
	} {
		if refused := c.calls("POST /feeds/"+query, row); refused.status/100 != 4 || !strings.Contains(refused.stdout, reason) {
			t.Errorf("%s gives %d %s", query, refused.status, refused.stdout)
		}
	}
	limited := u.clientOf(s, "--role operator --feed sales")
	limited.calls("POST /feeds/sales/files?file=both.csv", row).is(http.StatusForbidden)
	limited.calls("POST /feeds/sales/files?file=own.csv", row).is(http.StatusOK).data().has("status loaded", "published 1")
	limited.gets("/feeds/sales/rows?from=2020-03-01").data().has("id", "9")

	t.Log("a correction gets its own path, and a part of a snapshot leaves the others' rows")
	c.calls("POST /feeds/tills/files?file=t.csv&date=2024-03-05&capture=branch=north&revision=1", "till\nT1\n").is(http.StatusOK).says("in/20240305_R1/tills_north.csv")
	c.calls("POST /feeds/stock/files?file=more.csv", "item\nnut\n").is(http.StatusOK).data().has("status loaded", "published 4")

	t.Log("a file that cannot be read replaces none")
	c.calls("POST /feeds/stock/files?file=all.csv&replace=true", "other\n1\n").data().has("status", "failed")
	if kept := u.read("stock/all.csv"); kept != workshop["stock/all.csv"] {
		t.Errorf("the file is now %q", kept)
	}
}

func TestUsersWhoseNamesDifferOnlyInCaseStayApart(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": orders})
	first, second := u.addsUser("Bob --role admin"), u.addsUser("other --role analyst")
	u.rewrites("UPDATE users SET name = 'bob' WHERE name = 'other'")
	s := u.servesWhenReady()
	s.visitor().posts("/login", "name", "Bob", "password", first).says("Definitions")
	s.visitor().posts("/login", "name", "bob", "password", second).is(http.StatusOK).hides("Definitions")
	s.visitor().posts("/login", "name", "BOB", "password", first).is(http.StatusUnauthorized)
	u.does("user", "remove", "bob")
	u.exits(exitUsage, "user", "remove", "bob")
	u.does("user", "list").has("name", "Bob")
}
