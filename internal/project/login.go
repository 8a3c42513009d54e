package project

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-ldap/ldap/v3"
)

// Roles are what a user, a token or a group can be given.
var Roles = []string{"analyst", "regulator", "sender", "operator", "admin"}

// Login says who may log in beside the local users.
type Login struct {
	LDAP *LDAP `yaml:"ldap"`
	OIDC *OIDC `yaml:"oidc"`
	// Recheck is how often such users are looked up again, and Grace how long they keep their access without an answer.
	Recheck Span `yaml:"recheck"`
	Grace   Span `yaml:"grace"`
}

// The types of directory.
const (
	OpenLDAP        = "openldap"
	ActiveDirectory = "active_directory"
)

// LDAP is a directory that checks passwords.
type LDAP struct {
	// Connections are tried in order.
	Connections   []string `yaml:"connection"`
	Type          string   `yaml:"type"`
	BindDN        string   `yaml:"bind_dn"`
	BaseDN        string   `yaml:"base_dn"`
	GroupBaseDN   string   `yaml:"group_base_dn"`
	UserFilter    string   `yaml:"user_filter"`
	NameAttribute string   `yaml:"name_attribute"`
	IDAttribute   string   `yaml:"id_attribute"`
	// Unencrypted leaves out StartTLS on an ldap:// connection.
	Unencrypted bool    `yaml:"unencrypted"`
	Groups      []Grant `yaml:"groups"`
}

// OIDC is an OpenID Connect provider, whose issuer is the connection's URL.
type OIDC struct {
	Connection string   `yaml:"connection"`
	ClientID   string   `yaml:"client_id"`
	Scopes     []string `yaml:"request_scopes"`
	NameClaim  string   `yaml:"name_claim"`
	// GroupsClaim is the path to a claim, which may lie within others.
	GroupsClaim []string `yaml:"groups_claim"`
	Groups      []Grant  `yaml:"groups"`
}

// Grant is the rights of a group's members.
type Grant struct {
	Group  string              `yaml:"group"`
	Roles  []string            `yaml:"roles"`
	Feeds  []string            `yaml:"feeds"`
	Scope  map[string][]string `yaml:"scope"`
	Unmask bool                `yaml:"unmask"`
}

// Connections names those that logins go through.
func (l Login) Connections() (names []string) {
	if l.LDAP != nil {
		names = append(names, l.LDAP.Connections...)
	}
	if l.OIDC != nil {
		names = append(names, l.OIDC.Connection)
	}
	return names
}

func (p *Project) checkLogin(d *document) {
	l := &p.Login
	l.Recheck, l.Grace = cmp.Or(l.Recheck, Span(time.Minute)), cmp.Or(l.Grace, Span(15*time.Minute))
	if l.Recheck < 0 || l.Grace < 2*l.Recheck {
		d.fail("login.grace", "login.grace_short")
	}
	for _, name := range l.Connections() {
		if _, known := p.Connections[name]; !known && name != "" {
			d.add("login", UnknownName("noun.connection", name, p.ConnectionNames()))
		}
	}
	if l.LDAP != nil {
		l.LDAP.check(d)
		if l.LDAP.Unencrypted {
			p.warn(d.at("login.ldap.unencrypted"), "login.unencrypted")
		}
	}
	if o := l.OIDC; o != nil {
		d.require("login.oidc", "connection", o.Connection != "")
		d.require("login.oidc", "client_id", o.ClientID != "")
		d.require("login.oidc", "api.url", p.API.URL != "")
		o.NameClaim = cmp.Or(o.NameClaim, "preferred_username")
		if len(o.GroupsClaim) == 0 {
			o.GroupsClaim = []string{"groups"}
		}
		if o.Scopes == nil {
			o.Scopes = []string{"profile"}
		}
		checkGrants(d, "login.oidc", o.Groups)
	}
}

func (d *document) require(path, key string, given bool) {
	if !given {
		d.fail(path, "login.key_missing", "key", key)
	}
}

var attributeName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)

func (l *LDAP) check(d *document) {
	const path = "login.ldap"
	oneOf(d, path+".type", "noun.directory_type", &l.Type, OpenLDAP, ActiveDirectory)
	name, id, filter := "uid", "entryUUID", "(objectClass=person)"
	if l.Type == ActiveDirectory {
		name, id, filter = "sAMAccountName", "objectGUID", "(&(objectClass=user)(!(objectClass=computer)))"
	}
	l.NameAttribute, l.IDAttribute, l.UserFilter = cmp.Or(l.NameAttribute, name), cmp.Or(l.IDAttribute, id), cmp.Or(l.UserFilter, filter)
	l.GroupBaseDN = cmp.Or(l.GroupBaseDN, l.BaseDN)
	d.require(path, "connection", len(l.Connections) > 0 && !slices.Contains(l.Connections, ""))
	d.require(path, "bind_dn", l.BindDN != "")
	d.require(path, "base_dn", l.BaseDN != "")
	if _, err := ldap.CompileFilter(l.UserFilter); err != nil {
		d.fail(path+".user_filter", "login.filter_invalid")
	}
	for _, attribute := range []string{l.NameAttribute, l.IDAttribute} {
		if !attributeName.MatchString(attribute) {
			d.fail(path, "login.attribute_invalid", "name", attribute)
		}
	}
	parse := func(path, text string) *ldap.DN {
		dn, err := ldap.ParseDN(text)
		if err != nil {
			d.fail(path, "login.dn_invalid", "text", text)
			return nil
		}
		return dn
	}
	base := parse(path+".base_dn", l.BaseDN)
	if l.GroupBaseDN != l.BaseDN {
		base = parse(path+".group_base_dn", l.GroupBaseDN)
	}
	for i, grant := range l.Groups {
		at := item(path+".groups", i)
		if dn := parse(at, grant.Group); dn != nil && base != nil && !base.AncestorOfFold(dn) {
			d.fail(at, "login.group_outside_base", "group", grant.Group, "base", l.GroupBaseDN)
		}
	}
	checkGrants(d, path, l.Groups)
}

func checkGrants(d *document, path string, grants []Grant) {
	d.require(path, "groups", len(grants) > 0)
	for i, grant := range grants {
		at := item(path+".groups", i)
		d.require(at, "group", grant.Group != "")
		d.require(at, "roles", len(grant.Roles) > 0)
		for _, role := range grant.Roles {
			if !slices.Contains(Roles, role) {
				d.add(at, UnknownName("noun.role", role, Roles))
			}
		}
		// A limit that was left empty would be none.
		for key, size := range map[string]int{"feeds": len(grant.Feeds), "scope": len(grant.Scope)} {
			if size == 0 && d.has(at+"."+key) {
				d.fail(at, "login.limit_empty", "key", key)
			}
		}
		for column, values := range grant.Scope {
			if len(values) == 0 || slices.Contains(values, "") {
				d.fail(at, "access.scope_empty", "column", column)
			}
		}
	}
}

// linkLogin warns of a limit that names what no feed has, or several values in one. Its group then reaches less than was meant, and never more.
func (p *Project) linkLogin(d *document) func() []*document {
	warn := func(path string, grants []Grant) {
		for i, grant := range grants {
			unknown := slices.DeleteFunc(slices.Clone(grant.Feeds), func(name string) bool { return p.feedNamed(name) != nil })
			for column, values := range grant.Scope {
				if at := slices.IndexFunc(values, func(value string) bool { return strings.ContainsAny(value, ",，、;；") }); at >= 0 {
					p.warn(d.at(item(path, i)), "login.scope_one_value", "value", values[at], "column", column)
				}
				if !slices.ContainsFunc(p.Feeds, func(feed *Feed) bool { _, err := feed.Field(column); return err == nil }) {
					unknown = append(unknown, column)
				}
			}
			for _, name := range unknown {
				p.warn(d.at(item(path, i)), "login.limit_unknown", "name", name)
			}
		}
	}
	return func() []*document {
		warn("login.ldap.groups", cmp.Or(p.Login.LDAP, &LDAP{}).Groups)
		warn("login.oidc.groups", cmp.Or(p.Login.OIDC, &OIDC{}).Groups)
		return nil
	}
}
