package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestDiscoverWritesAFeedThatLoadsMoneyExactly(t *testing.T) {
	onEvery(t, func(b *business) {
		b.keepsSales("1 9999999999999.99 10:00:00.123456")
		b.does("connections", "test").has("connection status", "core ok")
		b.exits(exitFailed, "connections", "discover", "core", "sale").says(`"sale"`)
		feed := b.does("connections", "discover", "core", "Sales").rows("feed")[0]
		b.exits(exitUsage, "connections", "discover", "core", "sales").says("not overwritten")
		b.does("run")
		if got := b.does("sql", "SELECT toString(tuple(* EXCEPT _loaded_at)) AS row FROM "+feed).rows("row"); fmt.Sprint(got) != "[(1,9999999999999.99,'2024-03-05 10:00:00.123456')]" {
			b.t.Errorf("DW has %s", got)
		}
	})
}

func TestDiscoverTakesAPatternAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, sqlite)
	b.writes("CREATE TABLE ods_a (id integer PRIMARY KEY)", "CREATE TABLE ODS_B (id integer)", "CREATE TABLE odsx (id integer)")
	b.does("connections", "discover", "core", "ods_*", "ods_?").has("table", "ODS_B", "ods_a")
	edited := b.read("feeds/ods_a.yaml") + "description: edited\n"
	b.Write(files{"feeds/ods_a.yaml": edited})
	b.writes("CREATE TABLE ods_c (id integer)")
	b.does("connections", "discover", "core", "ods_*").has("table", "ods_c").says(`"ods_a" is passed over`)
	if got := b.read("feeds/ods_a.yaml"); got != edited {
		t.Errorf("the feed has become:\n%s", got)
	}
	b.exits(exitFailed, "connections", "discover", "core", "dw_*").says("no table that matches")
}

func TestAPasswordComesFromOutsideAndIsNeverPrinted(t *testing.T) {
	const password = "p@ss/w:rd#%1 ?"
	b := newBusiness(t, mariadb)
	b.keepsSales("1 1")
	b.writes(fmt.Sprintf("GRANT SELECT ON core_%s.* TO %[1]s@localhost, %[1]s@'127.0.0.1' IDENTIFIED BY '%s'", b.Name, password),
		fmt.Sprintf("ALTER USER %s@localhost IDENTIFIED BY '%s'", b.Name, password))
	b.feedsSales("", synced)
	at := b.url[len("mysql://root"):]
	connect := func(connection string) { b.Write(files{"decant.yaml": "connections: {core: {" + connection + "}}"}) }

	connect("url: 'mysql://" + b.Name + ":${CORE_PASSWORD}" + at + "'")
	b.exits(exitUsage, "run").says("${CORE_PASSWORD}, which is not set")
	t.Setenv("CORE_PASSWORD", password+"wrong")
	b.exits(exitFailed, "run").says("Access denied").hides("w:rd", "wrong")
	t.Setenv("CORE_PASSWORD", password)
	b.does("run").has("loaded", "1")

	connect("url: 'mysql://" + b.Name + at + "', password_file: secret")
	b.Write(files{"secret": "\uFEFF" + password + "\r\n"})
	b.does("connections", "test").hides("w:rd")

	t.Setenv("CORE_URL", "postgres://me:"+password+"@127.0.0.1/core")
	connect("url: '${CORE_URL}'")
	b.exits(exitFailed, "connections", "test").says("is not valid").hides("w:rd")
	connect("url: 'mysql://me:hunter2" + at + "'")
	b.does("validate").says("has its password in this file").hides("hunter2")
	connect("url: 'sqlserver://me" + at + "', ca_file: none.pem, host_key: ['SHA256:9F86…', 'SHA256:" + strings.Repeat("9F", 32) + "']")
	b.does("validate").says("none.pem is no readable file", `"SHA256:9F86…" under`).hides("9F9F")
}
