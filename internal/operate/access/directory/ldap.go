package directory

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-ldap/ldap/v3"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// LDAP is a connection to the project's directory, bound as its service account.
type LDAP struct {
	settings *project.LDAP
	conn     *ldap.Conn
	stop     func() bool
}

// OpenLDAP connects to the first of the directory's servers that answers. The context's end closes the connection.
func OpenLDAP(ctx context.Context, p *project.Project) (_ *LDAP, failures error) {
	for _, name := range p.Login.LDAP.Connections {
		l, err := dial(ctx, p, name)
		if err == nil {
			return l, nil
		}
		failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
	}
	return nil, failures
}

func dial(ctx context.Context, p *project.Project, connection string) (*LDAP, error) {
	address, err := p.Address(connection)
	if err != nil {
		return nil, err
	} else if address.Scheme != "ldap" && address.Scheme != "ldaps" {
		return nil, message.Error("login.ldap_scheme")
	}
	password, _ := address.User.Password()
	if password == "" {
		return nil, message.Error("login.bind_password_missing")
	}
	config, err := p.TLS(connection)
	if err != nil {
		return nil, err
	}
	config.ServerName = address.Hostname()
	conn, err := ldap.DialURL(address.Scheme+"://"+address.Host, ldap.DialWithDialer(&net.Dialer{Timeout: patience}), ldap.DialWithTLSConfig(config))
	if err != nil {
		return nil, explain(err, address)
	}
	conn.SetTimeout(patience)
	l := &LDAP{p.Login.LDAP, conn, context.AfterFunc(ctx, func() { _ = conn.Close() })}
	// The handshake of StartTLS has no time-out of its own.
	defer time.AfterFunc(patience, func() { _ = conn.Close() }).Stop()
	if address.Scheme == "ldap" && !l.settings.Unencrypted {
		err = conn.StartTLS(config)
	}
	if err == nil {
		err = conn.Bind(l.settings.BindDN, password)
	}
	if err != nil {
		l.Close()
		return nil, explain(err, address)
	}
	return l, nil
}

// Close ends the connection.
func (l *LDAP) Close() {
	l.stop()
	_ = l.conn.Close()
}

// noAttributes asks for the entries' DNs alone, by RFC 4511.
const noAttributes = "1.1"

func (l *LDAP) search(base string, scope int, filter string, attributes ...string) ([]*ldap.Entry, error) {
	found, err := l.conn.Search(ldap.NewSearchRequest(base, scope, ldap.NeverDerefAliases, 0, 0, false, filter, attributes, nil))
	if err != nil {
		return nil, err
	}
	return found.Entries, nil
}

func equals(attribute, value string) string {
	return "(" + attribute + "=" + ldap.EscapeFilter(value) + ")"
}

// Named finds who has typed this name. It gives nil unless that is one account, and enabled.
func (l *LDAP) Named(name string) (*Person, error) {
	if l.settings.Type != project.ActiveDirectory {
		return l.find(equals(l.settings.NameAttribute, name))
	}
	// Windows users type DOMAIN\name. The base DN decides the domain.
	name = name[strings.LastIndex(name, `\`)+1:]
	return l.find("(|" + equals(l.settings.NameAttribute, name) + equals("userPrincipalName", name) + ")")
}

// BySubject is Named for somebody who has logged in before.
func (l *LDAP) BySubject(subject string) (*Person, error) {
	id, err := hex.DecodeString(subject)
	if err != nil {
		return nil, err
	}
	return l.find(equals(l.settings.IDAttribute, string(id)))
}

func (l *LDAP) find(filter string) (*Person, error) {
	s := l.settings
	entries, err := l.search(s.BaseDN, ldap.ScopeWholeSubtree, "(&"+s.UserFilter+filter+")",
		s.NameAttribute, s.IDAttribute, "userAccountControl", "accountExpires", "pwdAccountLockedTime", "nsAccountLock")
	if len(entries) != 1 {
		return nil, err
	}
	entry, needed := entries[0], []string{s.NameAttribute, s.IDAttribute}
	if s.Type == project.ActiveDirectory {
		needed = append(needed, "userAccountControl") // or a disabled account would pass for enabled
	}
	for _, attribute := range needed {
		if entry.GetEqualFoldAttributeValue(attribute) == "" {
			return nil, message.Error("login.attribute_unreadable", "name", attribute, "dn", entry.DN)
		}
	}
	if disabled(entry, time.Now()) {
		return nil, nil
	}
	person := &Person{Subject: hex.EncodeToString(entry.GetEqualFoldRawAttributeValue(s.IDAttribute)), Name: entry.GetEqualFoldAttributeValue(s.NameAttribute), dn: entry.DN}
	groups, err := l.groupsOf(person)
	if err != nil {
		return nil, err
	}
	for _, grant := range s.Groups {
		if dn, err := ldap.ParseDN(grant.Group); err == nil && slices.ContainsFunc(groups, dn.EqualFold) {
			person.Grants = append(person.Grants, grant)
		}
	}
	return person, nil
}

// disabled does not count a lock-out after wrong passwords, which anybody can cause.
func disabled(entry *ldap.Entry, now time.Time) bool {
	const (
		accountDisable = 0x2
		// Active Directory counts steps of 100 ns from 1601.
		stepsPerSecond, secondsBefore1970 = 10_000_000, 11_644_473_600
		lockedByAdmin                     = "000001010000Z"
	)
	flags, _ := strconv.ParseInt(entry.GetEqualFoldAttributeValue("userAccountControl"), 10, 64)
	expires, _ := strconv.ParseInt(entry.GetEqualFoldAttributeValue("accountExpires"), 10, 64)
	return flags&accountDisable != 0 || expires > 0 && expires/stepsPerSecond-secondsBefore1970 <= now.Unix() ||
		entry.GetEqualFoldAttributeValue("pwdAccountLockedTime") == lockedByAdmin || strings.EqualFold(entry.GetEqualFoldAttributeValue("nsAccountLock"), "true")
}

// groupsOf follows groups within groups, with one search for each level. They may form a circle.
func (l *LDAP) groupsOf(person *Person) (groups []*ldap.DN, err error) {
	having, members := func(dn string) string { return equals("member", dn) }, ""
	if l.settings.Type != project.ActiveDirectory {
		having, members = func(dn string) string { return equals("member", dn) + equals("uniqueMember", dn) }, equals("memberUid", person.Name)
	}
	seen := map[string]bool{}
	for members += having(person.dn); members != ""; {
		entries, err := l.search(l.settings.GroupBaseDN, ldap.ScopeWholeSubtree, "(|"+members+")", noAttributes)
		if err != nil {
			return nil, err
		}
		members = ""
		for _, entry := range entries {
			if dn, err := ldap.ParseDN(entry.DN); err == nil && !seen[entry.DN] {
				seen[entry.DN], groups, members = true, append(groups, dn), members+having(entry.DN)
			}
		}
	}
	return groups, nil
}

// HasPassword binds as the person, after which the connection is good only for closing.
func (l *LDAP) HasPassword(person *Person, password string) (bool, error) {
	if password == "" { // a server may take that for an anonymous bind, and report success
		return false, nil
	}
	err := l.conn.Bind(person.dn, password)
	if ldap.IsErrorAnyOf(err, ldap.LDAPResultInvalidCredentials, ldap.LDAPResultInappropriateAuthentication, ldap.LDAPResultConstraintViolation, ldap.LDAPResultUnwillingToPerform) {
		return false, nil
	}
	return err == nil, err
}
