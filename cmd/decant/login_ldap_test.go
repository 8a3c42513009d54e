package main

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-ldap/ldap/v3"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/access/directory"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

// staff is a real OpenLDAP, as its administrator sees it.
type staff struct {
	*servers.Directory
	t    *testing.T
	conn *ldap.Conn
	stop func()
}

func dn(name string) string { return "cn=" + ldap.EscapeDN(name) + "," + servers.DirectoryRoot }

func newStaff(t *testing.T) *staff {
	server, err := servers.Slapd(t.Context())
	must(t, err)
	s := &staff{Directory: server, t: t, stop: sync.OnceFunc(server.Stop)}
	t.Cleanup(s.stop)
	config, err := server.Certificate.Config()
	must(t, err)
	s.conn, err = ldap.DialURL(server.SecureURL, ldap.DialWithTLSConfig(config))
	must(t, err)
	t.Cleanup(func() { _ = s.conn.Close() })
	must(t, s.conn.Bind(servers.DirectoryAdmin, servers.DirectoryPassword))
	s.add(servers.DirectoryRoot, "objectClass", "domain", "dc", "bank")
	s.add(dn("decant"), "objectClass", "person", "sn", "service", "userPassword", "service password")
	return s
}

// add takes pairs of attribute and value. A value with line ends is several.
func (s *staff) add(dn string, pairs ...string) {
	s.t.Helper()
	entry := ldap.NewAddRequest(dn, nil)
	for i := 0; i < len(pairs); i += 2 {
		entry.Attribute(pairs[i], strings.Split(pairs[i+1], "\n"))
	}
	must(s.t, s.conn.Add(entry))
}

func (s *staff) hires(name, uid string) {
	s.add(dn(name), "objectClass", "inetOrgPerson", "sn", name, "uid", uid, "userPassword", "密码 of "+uid)
}

func (s *staff) sets(name, attribute string, values ...string) {
	s.t.Helper()
	change := ldap.NewModifyRequest(dn(name), nil)
	change.Replace(attribute, values)
	must(s.t, s.conn.Modify(change))
}

// project has a first server that is down.
func (s *staff) project(url, more string) files {
	return files{"ca.pem": s.Certificate.Cert, "bind.txt": "service password\n", "decant.yaml": fmt.Sprintf(`connections:
  down: {url: 'ldaps://%s', password_file: bind.txt}
  dc: {url: '%s', ca_file: ca.pem, password_file: bind.txt}
login:
  recheck: 1s
  ldap:
    connection: [down, dc]
    bind_dn: cn=decant,%[3]s
    base_dn: %[3]s
    groups:
      - {group: "CN=西湖, %[3]s", roles: operator, scope: {district: west}}
      - {group: "cn=readers,%[3]s", roles: analyst}
%s`, freeAddress(s.t), url, servers.DirectoryRoot, more)}
}

func (s *serving) tries(name, password string) (*visitor, answer) {
	s.t.Helper()
	v := s.visitor()
	return v, v.posts("/login", "name", name, "password", password)
}

func (v *visitor) isIn() bool { return !strings.HasPrefix(v.opens("/account").at, "/login") }

// ownToken makes one on the user's page.
func (v *visitor) ownToken(role string) client {
	v.t.Helper()
	v.csrf = v.opens("/account").finds(`name="csrf" value="(\w+)"`)
	return client{v.serving, v.posts("/account/issue", "roles", role, "days", "1").finds(`id="issued" value="(\w+)"`)}
}

func TestLDAPUsersHaveTheRightsOfTheirGroupsForAsLongAsTheyAreInThem(t *testing.T) {
	t.Parallel()
	d := newStaff(t)
	for name, uid := range map[string]string{"Li (Wei), 李*": "li", "wang": "wang", "zhao": "zhao", "impostor": "Root"} {
		d.hires(name, uid)
	}
	d.add(dn("tellers"), "objectClass", "groupOfNames", "member", dn("Li (Wei), 李*")+"\n"+dn("西湖"))
	d.add(dn("西湖"), "objectClass", "groupOfUniqueNames", "uniqueMember", dn("tellers")+"\n"+dn("impostor"))
	d.add(dn("readers"), "objectClass", "posixGroup", "gidNumber", "1", "memberUid", "wang\nli")
	u := newOperator(t, d.project(d.URL, ""))
	u.Write(files{"feeds/sales.yaml": "source: {files: sales.csv}\ncolumns: [{name: district, type: string}]", "sales.csv": "district\nwest\neast\n"})
	u.does("run")
	u.exits(exitUsage, "user", "add", "x", "--role", "analyst", "--scope", "distrct=west", "--scope", "district=west").says("check distrct")
	u.does("connections", "test", "dc").says("every mapped group")
	rootPassword, s := u.addsUser("root --role admin"), u.servesWhenReady()

	t.Log("nested groups, in a circle, give a role within a scope, which the wider group does not widen")
	li, page := s.tries(" LI ", "密码 of li")
	page.is(http.StatusOK)
	token := li.ownToken("operator")
	token.gets("/feeds/sales/rows").data().has("district", "west")
	li.posts("/account/password", "old", "密码 of li", "password", "a local password", "again", "a local password").says("logs in by ldap")
	u.exits(exitUsage, "user", "change", "li", "--role", "admin").says("logs in by ldap")
	u.exits(exitUsage, "user", "change", "li", "--reset-password")

	for _, refused := range [][3]string{
		{"wang", "", "is wrong"}, {"wan*", "密码 of wang", "is wrong"}, {"wang)(uid=*", "密码 of wang", "is wrong"},
		{"zhao", "密码 of zhao", "in no group"}, {"root", "密码 of Root", "is wrong"},
	} {
		v, page := s.tries(refused[0], refused[1])
		if page.says(refused[2]); v.isIn() {
			t.Errorf("%q is logged in", refused)
		}
	}
	d.sets("impostor", "uid", "Root", "alias")
	_, page = s.tries("alias", "密码 of Root")
	page.is(http.StatusForbidden).says("another user named")
	u.does("user", "list").has("name source role", "li ldap operator", "root local admin")

	t.Log("a renamed group and a filter that matches nobody are failing checks, and revoke nothing")
	must(t, d.conn.ModifyDN(ldap.NewModifyDNRequest(dn("西湖"), "cn=west", true, "")))
	eventually(t, "the token is suspended", func() bool { return token.gets("/kpis").status == http.StatusServiceUnavailable })
	_, stores := u.Open()
	eventually(t, "the failure has lasted", func() bool {
		troubles, err := stores.Control.Troubles(t.Context())
		return err == nil && len(troubles) > 0
	})
	u.exits(exitFailed, "status").says("does not show the group")
	_, page = s.tries("li", "密码 of li")
	page.is(http.StatusServiceUnavailable)
	must(t, d.conn.ModifyDN(ldap.NewModifyDNRequest(dn("west"), "cn=西湖", true, "")))
	eventually(t, "the token is back", func() bool { return token.gets("/batches").status == http.StatusOK })
	slipped := u.Load()
	slipped.Login.LDAP.UserFilter = "(objectClass=user)"
	eventually(t, "the check fails", func() bool {
		return message.CodeOf(access.Recheck(t.Context(), slipped, stores.Control)) == "login.filter_matches_nobody"
	})
	token.gets("/batches").is(http.StatusOK)

	t.Log("leaving a group ends the token for good, and leaving the last ends the login")
	d.sets("tellers", "member", dn("西湖"))
	eventually(t, "the token has ended", func() bool { return token.gets("/kpis").status == http.StatusUnauthorized })
	li.opens("/rows/sales").is(http.StatusForbidden)
	d.sets("readers", "memberUid", "wang")
	eventually(t, "the login has ended", func() bool { return !li.isIn() })
	u.does("token", "list").has("revoked", "true")
	u.does("user", "list").has("state", "no access", "active")

	t.Log("a new account with an old name is another person")
	must(t, d.conn.Del(ldap.NewDelRequest(dn("Li (Wei), 李*"), nil)))
	d.hires("new li", "li")
	d.sets("readers", "memberUid", "wang", "li")
	_, page = s.tries("li", "密码 of li")
	page.says("another user named")
	u.does("user", "remove", "li")
	_, page = s.tries("li", "密码 of li")
	page.is(http.StatusOK).says("li-2")
	root, _ := s.tries("root", rootPassword)
	root.csrf = root.opens("/users?edit=li-2").finds(`name="csrf" value="(\w+)"`)
	root.posts("/users/save?edit=li-2", "name", "li-2", "disabled", "true").says("is saved")
	root.opens("/users?edit=li-2").says("come from the directory")
	_, page = s.tries("li", "密码 of li")
	page.says("has disabled")

	t.Log("the spellings of an account share its tries")
	d.sets("zhao", "uid", "zhao", "z1", "z2")
	for _, name := range []string{"z1", "z1", "z2", "z2"} {
		_, page = s.tries(name, "a guess")
		page.is(http.StatusUnauthorized)
	}
	_, page = s.tries("zhao", "密码 of zhao")
	page.is(http.StatusTooManyRequests)
	u.does("audit", "--action", "login failed", "--actor", "zhao").has("subject", "ldap", "ldap", "ldap", "ldap", "ldap")
	u.does("audit").hides("a guess", "密码 of", "uid=*")

	t.Log("while the directory is down, its users lapse and local ones log in")
	wang, _ := s.tries("wang", "密码 of wang")
	token = wang.ownToken("analyst")
	d.stop()
	_, page = s.tries("wang", "密码 of wang")
	page.is(http.StatusServiceUnavailable)
	u.does("audit", "--action", "login failed", "--last", "1").has("actor", "wang").says("could not confirm")
	s.logs("cannot check the users of the directory")
	token.gets("/kpis").is(http.StatusOK)
	u.rewrites("UPDATE users SET confirmed_until = confirmed_until - interval '15 minutes'")
	token.gets("/kpis").is(http.StatusServiceUnavailable).says("does not answer")
	wang.opens("/account").is(http.StatusServiceUnavailable).says("does not answer", `href="/login"`)
	if root, _ = s.tries("root", rootPassword); !root.isIn() {
		t.Error("root cannot log in")
	}
	u.does("token", "list").has("revoked", "true", "false")
}

func TestActiveDirectoryAccountsGoByEitherNameUntilDisabledOrExpired(t *testing.T) {
	t.Parallel()
	d := newStaff(t)
	account := func(name, class string) {
		d.add(dn(name), "objectClass", class, "sn", name, "sAMAccountName", name, "userPrincipalName", name+".w@bank.example", "userAccountControl", "512",
			"accountExpires", "9223372036854775807", "objectGUID", "\x00\xff*()\\"+name, "userPassword", "secret")
	}
	account("li", "user")
	account("pc", "computer")
	d.add(dn("tellers"), "objectClass", "groupOfNames", "member", dn("li")+"\n"+dn("pc"))
	d.add(dn("西湖"), "objectClass", "groupOfNames", "member", dn("tellers"))
	u := newOperator(t, d.project(d.SecureURL, "    type: active_directory\n"))
	server, err := directory.OpenLDAP(t.Context(), u.Load())
	must(t, err)
	defer server.Close()
	var subject string
	for name, known := range map[string]bool{"LI": true, `BANK\li`: true, "li.w@bank.example": true, "li@other.example": false, "pc": false} {
		person, err := server.Named(name)
		if err != nil || known != (person != nil) || known && (person.Name != "li" || len(person.Grants) != 1) {
			t.Fatalf("%s is %+v: %v", name, person, err)
		} else if known {
			subject = person.Subject
		}
	}
	for _, c := range []struct {
		attribute, value string
		enabled          bool
	}{{"userAccountControl", "514", false}, {"userAccountControl", "66048", true}, {"accountExpires", "132223104000000000", false}, {"accountExpires", "0", true}} {
		d.sets("li", c.attribute, c.value)
		if person, err := server.BySubject(subject); err != nil || c.enabled != (person != nil) {
			t.Errorf("with %v: %+v, %v", c, person, err)
		}
	}
	d.sets("li", "userAccountControl")
	if _, err := server.BySubject(subject); err == nil {
		t.Error("an account whose flags cannot be read passes")
	}

	t.Log("the test of a connection names the key to change, and reads files as Windows saves them")
	other, err := servers.NewCertificate()
	must(t, err)
	binary, _ := pem.Decode([]byte(d.Certificate.Cert))
	d.add(dn("readers"), "objectClass", "groupOfNames", "member", dn("li"))
	d.hires("wang", "wang")
	sound := d.project(d.URL, "")["decant.yaml"]
	with := func(old, text string) files { return files{"decant.yaml": strings.Replace(sound, old, text, 1)} }
	key := func(line string) files { return files{"decant.yaml": sound + "    " + line} }
	for _, c := range []struct {
		changed files
		says    string
	}{
		{files{"ca.pem": string(binary.Bytes)}, "every mapped group"},
		{files{"bind.txt": "\xff\xfe" + strings.Join(strings.Split("service password\r\n", ""), "\x00") + "\x00"}, "every mapped group"},
		{files{"bind.txt": "\xc3\xdc\xc2\xeb"}, "`password_file` as UTF-8"},
		{files{"bind.txt": "a guess"}, "the password in the connection's `password_file`"},
		{files{"ca.pem": other.Cert}, "`ca_file`"},
		{files{"ca.pem": other.Cert, "decant.yaml": d.project(d.SecureURL, "")["decant.yaml"]}, "`ca_file`"},
		{with(d.URL, strings.Replace(d.SecureURL, "ldaps", "ldap", 1)), "with ldaps://"},
		{with(d.URL, strings.Replace(d.URL, "ldap", "ldaps", 1)), "with ldap://"},
		{with(dn("decant"), "decant"), "does not take `bind_dn`"},
		{with("cn=readers", "cn=renamed"), "change `login.ldap.groups`"},
		{key("unencrypted: true"), "take `unencrypted` out"},
		{key("user_filter: (uid=nobody)"), "`user_filter`"},
		{key("name_attribute: uuid"), "`name_attribute`"},
		{key("id_attribute: mail"), "`id_attribute`"},
	} {
		u.Write(d.project(d.URL, ""))
		u.Write(c.changed)
		found, err := directory.ProbeLDAP(t.Context(), u.Load(), "dc")
		if said := fmt.Sprint(found, err); !strings.Contains(said, c.says) || strings.Contains(said, "\n") {
			t.Errorf("the test says %q, want %q", said, c.says)
		}
	}
}
